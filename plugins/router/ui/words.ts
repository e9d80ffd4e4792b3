// What the router's terms are called on the screen.
import { t } from './text.ts';

export const SETTINGS = {
  model: t('Default model'),
  fallbacks: t('Fallbacks'),
  cheapModel: t('Cheap model'),
  lightTurns: t('Send light turns to the cheap model'),
  classifierModel: t('Classifier model'),
  embeddingModel: t('Embedding model'),
  rules: t('Rules'),
};
export const PREFERENCES = { cheap: t('Lowest cost'), fast: t('Fastest'), best: t('Best answers') };
export const FILES = { vision: t('Images'), pdf: t('Scanned PDFs'), audio: t('Audio') };
export const RANKINGS = {
  order: t('As listed'),
  cost: t('Cheapest first'),
  latency: t('Fastest first'),
  success: t('Most reliable first'),
};
export const PURPOSES: Record<string, string> = {
  turn: t('Conversation'),
  compaction: t('Summary'),
  hook: t('Hook'),
  routing: t('Routing'),
  test: t('Connection test'),
};

const REASONS: Record<string, string> = {
  default: t('The default model'),
  requested: t('Asked for by name'),
  'a fallback': t('A fallback'),
  'a light turn': t('A light turn'),
  'near a quota': t('Near a quota'),
  'its cache is warm': t('Its cache is warm'),
  'it goes on with its tool calls': t('It goes on with its tool calls'),
  'pinned by the member': t('Pinned by the member'),
  "pinned to the session's folder": t('Pinned to the folder'),
  'no model is configured': t('No model is connected'),
};

export function reasonIn(reason: string): string {
  const name = /^rule (".*")$/.exec(reason)?.[1];
  return name ? t('The rule {{name}}', { name }) : (REASONS[reason] ?? reason);
}

export const optionsOf = (labels: Record<string, string>): { value: string; label: string }[] =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

/** Without the fields that were left empty. */
export const filled = <T extends object>(values: T): T =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => (value ?? '') !== '')) as T;

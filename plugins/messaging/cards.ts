// Requests and results as cards.
import {
  isObject,
  type Ask,
  type AuditEvent,
  type Caller,
  type ChatCard,
  type JsonObject,
  type OpenRequest,
} from 'ffai-agent/sdk';
import type { OpenCard } from './entities.ts';
import type { Used } from './place.ts';
import { pageUrl, type Translate } from './words.ts';

const MOST = { text: 8000, facts: 12, value: 600, label: 200 };

const textOf = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value ?? null));

/** It says so when it is not the whole, so that nobody takes a part for all that they allow. */
export function contentOf(text: string, fields: unknown, cutNote: string): Pick<ChatCard, 'text' | 'facts'> {
  const entries = isObject(fields) ? Object.entries(fields) : [];
  let isCut = entries.length > MOST.facts;
  const cut = (whole: string, most: number): string =>
    whole.length <= most ? whole : ((isCut = true), `${whole.slice(0, most).toWellFormed()}…`);
  const shown = cut(text, MOST.text);
  const facts = entries
    .slice(0, MOST.facts)
    .map(([label, value]) => ({ label: cut(label, MOST.label), value: textOf(value) }))
    .map(({ label, value }) => ({ label, value: cut(value, MOST.value) }));
  return { text: [shown, isCut && cutNote].filter(Boolean).join('\n\n') || undefined, facts };
}

export const resultCard = (output: unknown, isError: boolean, t: Translate): ChatCard => ({
  id: 'result',
  title: t(isError ? 'What you asked for in the group failed' : 'The result of what you asked for in the group'),
  ...(isError
    ? contentOf(textOf((output as { message?: string }).message), {}, '')
    : contentOf(isObject(output) ? '' : textOf(output), output, t('This is only a part.'))),
});

/** The arguments that a preview does not tell. Only its template can say which: a model can put one's value inside another. */
async function untold(
  { callers, tools }: Used,
  caller: Caller,
  { name, input, preview }: Ask & { kind: 'permission' },
): Promise<JsonObject> {
  const rights = await callers.rights(caller);
  const tool = rights && (await tools.catalog(rights)).find((candidate) => candidate.name === name);
  if (!tool || !preview) return input;
  // It has asked in its own words, as for a plan or a schedule.
  if (!tool.preview) return tool.effect === 'internal' ? {} : input;
  const template = tool.plugin.translate(tool.preview, rights.member.language);
  const isTold = (field: string): boolean => template.includes(`{${field}}`) && preview.includes(textOf(input[field]));
  return Object.fromEntries(Object.entries(input).filter(([field]) => !isTold(field)));
}

export async function cardOf(
  used: Used,
  caller: Caller,
  { id, ask }: OpenRequest,
  isShared: boolean,
  t: Translate,
): Promise<ChatCard> {
  const decline = { id: 'deny', label: t('Decline') };
  const cutNote = t('This is only a part. Read all of it in your inbox on the web before you answer.');
  if (ask.kind === 'connect')
    return {
      id,
      title: t('Connect {title}', { title: ask.title }),
      text: t('This needs your own account there. I go on once you have connected it.'),
      buttons: [{ id: 'open', label: t('Connect'), style: 'primary', url: pageUrl(used, 'settings/connections') }, decline],
    };
  if (ask.kind === 'question')
    return {
      id,
      title: t('A question for you'),
      ...contentOf(isShared ? `${ask.question}\n\n${t('The group may learn your answer.')}` : ask.question, {}, cutNote),
      choices: ask.options.length > 0 ? ask.options.map((label, index) => ({ label, value: String(index) })) : undefined,
      input: { label: t(ask.options.length > 0 ? 'Or write your own answer' : 'Your answer') },
      buttons: [{ id: 'answer', label: t('Answer'), style: 'primary' }, decline],
    };
  const text = [ask.preview || t('Run {tool}', { tool: ask.name }), ask.reason].filter(Boolean).join('\n\n');
  const content = contentOf(text, await untold(used, caller, ask), cutNote);
  const whole = content.text?.endsWith(cutNote) ? [{ id: 'open', label: t('Open the inbox'), url: pageUrl(used, 'inbox') }] : [];
  return {
    id,
    title: t('Please confirm'),
    ...content,
    buttons: [{ id: 'allow', label: t('Allow'), style: 'primary' }, decline, ...whole],
  };
}

/** The card without its buttons, or nothing while its request is open. */
export async function settled(
  used: Used,
  { request, org, session, card }: OpenCard,
  t: Translate,
): Promise<ChatCard | undefined> {
  const state = (await used.journal.findRequest(request))?.state;
  if (state === 'open') return undefined;
  const events = state === 'answered' ? await used.trail.search(org, { session, type: 'request.answered' }, { limit: 100 }) : [];
  const { decision = 'text' } =
    events.map(({ json }) => (JSON.parse(json) as AuditEvent).payload).find((payload) => payload.request === request) ?? {};
  const outcomes: Record<string, string> = { allow: card.buttons?.[0]?.url ? 'Connected' : 'Allowed', deny: 'Declined' };
  const outcome = state === 'answered' ? (outcomes[decision as string] ?? 'Answered') : 'Lapsed without an answer';
  return { id: card.id, title: t(outcome), text: card.text, facts: card.facts };
}

export const plainOf = ({ title, text, facts = [], buttons = [] }: ChatCard): string =>
  [
    title,
    text,
    ...facts.map(({ label, value }) => `${label}: ${value}`),
    ...buttons.map(({ label, url }) => url && `${label}: ${url}`),
  ]
    .filter(Boolean)
    .join('\n\n');

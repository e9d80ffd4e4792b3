import type { Tone } from 'ffai-agent/sdk/ui';
import { t } from './text.ts';

export type Effect = 'deny' | 'ask' | 'allow' | 'revoke' | 'grant';

export interface Rule {
  id: string;
  effect: Effect;
  rule: string;
  role: string | null;
  member: string | null;
  memberName?: string;
  reason: string | null;
  setBy: string;
  setByName?: string;
  setAt: string;
}

export interface Reason {
  kind: string;
  message: string;
  source: string;
  setAt?: string;
  rule?: Pick<Rule, 'id' | 'effect' | 'rule'>;
  condition?: Record<string, unknown>;
}

export interface Schema {
  type?: string | string[];
  enum?: unknown[];
  description?: string;
  items?: Schema;
  properties?: Record<string, Schema>;
}

export interface Tool {
  name: string;
  plugin: string;
  decision: 'allow' | 'confirm' | 'deny';
  reasons: Reason[];
  input?: Schema;
}

export const EFFECTS: Record<Effect, { label: string; note: string; tone: Tone }> = {
  deny: { label: t('Deny'), note: t('Refuses the calls that match. It wins over all else.'), tone: 'bad' },
  ask: { label: t('Ask'), note: t('Has the member confirm the call, in every mode.'), tone: 'warn' },
  allow: { label: t('Allow'), note: t('Skips the confirmation, unless the member chose to be asked always.'), tone: 'good' },
  revoke: { label: t('Revoke'), note: t('Hides the tool. It wins over all else.'), tone: 'bad' },
  grant: { label: t('Grant'), note: t('Stands in for the permission that the tool needs.'), tone: 'accent' },
};

export const MODES: Record<string, string> = {
  default: t('Ask first'),
  accept_edits: t('Allow changes'),
  bypass: t('Never ask'),
  read_only: t('Read only'),
  ask_every_time: t('Ask always'),
};

export const setterOf = ({ setBy, setByName }: Rule): string =>
  setByName ?? (setBy.startsWith('member:') ? t('A former member') : t('The operator'));

/** A tool's arguments by dotted path, as rules name them. */
export const argumentsOf = (schema: Schema = {}, above = ''): [path: string, schema: Schema][] =>
  Object.entries(schema.properties ?? {}).flatMap(([name, part]) =>
    part.properties ? argumentsOf(part, `${above}${name}.`) : [[above + name, part]],
  );

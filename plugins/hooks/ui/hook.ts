import type { HookPayload } from 'ffai-agent/sdk';
import { t } from './text.ts';

export type HookEvent = HookPayload['event'];

export interface Run {
  at: string;
  ms: number;
  member: string;
  decision?: 'allow' | 'ask' | 'deny';
  error?: string;
}

export interface Hook {
  name: string;
  event: HookEvent;
  if?: string;
  background?: boolean;
  timeoutMs?: number;
  enabled?: boolean;
  script?: string;
  /** Only its start. */
  url?: string;
  skill?: string;
  updatedAt: string;
  lastFailure?: Run;
}

/** Whose hooks: `base` is the path of their routes, and `home` the address of their page. */
export interface Owner {
  isOrg: boolean;
  base: string;
  home: string;
}

export const FORMS = { script: t('Script'), url: t('Webhook'), skill: t('Skill') };

export const formOf = ({ url, skill }: Hook): keyof typeof FORMS => (url ? 'url' : skill ? 'skill' : 'script');

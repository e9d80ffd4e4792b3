import type { Services } from 'ffai-agent/sdk';

export type Used = Pick<
  Services,
  | 'audit'
  | 'callers'
  | 'contributions'
  | 'database'
  | 'events'
  | 'hooks'
  | 'journal'
  | 'policy'
  | 'redaction'
  | 'secrets'
  | 'sessions'
  | 'settings'
  | 'snapshots'
  | 'tasks'
  | 'tools'
  | 'turns'
>;

export interface Config {
  parallel: number;
  tokens: number;
  timeoutSeconds: number;
}

import { defineEntity, type FileBlock, type Usage } from 'ffai-agent/sdk';

export type Preference = 'cheap' | 'fast' | 'best';

export interface Rule {
  name: string;
  when: {
    task?: string;
    purpose?: string;
    channel?: string;
    files?: FileBlock['native'] | 'any';
    minTokens?: number;
    maxTokens?: number;
    light?: boolean;
    preference?: Preference;
  };
  models: string[];
  by?: 'order' | 'cost' | 'latency' | 'success';
}

export interface Settings {
  model?: string;
  fallbacks?: string[];
  cheapModel?: string;
  lightTurns?: boolean;
  classifierModel?: string;
  embeddingModel?: string;
  rules?: Rule[];
}

export interface Choice {
  model?: string;
  preference?: Preference;
}

export interface Decision {
  at: string;
  session: string;
  member: string;
  purpose: string;
  model: string;
  reason: string;
  costUsd: number;
  ms: number;
  firstMs?: number;
  outcome: string;
  usage: Usage;
}

/** One model's week. */
export interface Tally {
  model: string;
  calls: number;
  failures: number;
  /** The median wait for the first output. */
  firstMs?: number;
  costUsd: number;
  up: number;
  down: number;
}

export interface Proposal {
  id: string;
  org: string;
  state: 'open' | 'accepted' | 'rejected';
  summary: string;
  /** The fields that it changes, as they were and as they would be. */
  before: Settings;
  after: Settings;
  evidence: Tally[];
  createdAt: Date;
}

export const SettingRows = defineEntity<{ org: string; settings: Settings; history: Tally[] }>({
  table: 'routing_settings',
  key: ['org'],
  fields: { org: 'uuid', settings: 'json', history: 'json' },
});

export const Choices = defineEntity<{ org: string; member: string; choice: Choice }>({
  table: 'model_choices',
  key: ['member'],
  fields: { org: 'uuid', member: 'uuid', choice: 'json' },
});

export const Ratings = defineEntity<{
  org: string;
  member: string;
  session: string;
  seq: number;
  model: string;
  isUp: boolean;
  at: Date;
}>({
  table: 'model_ratings',
  key: ['session', 'seq'],
  fields: { org: 'uuid', member: 'uuid', session: 'uuid', seq: 'integer', model: 'text', isUp: 'boolean', at: 'time' },
});

export const Proposals = defineEntity<Proposal>({
  table: 'routing_proposals',
  key: ['id'],
  fields: {
    id: 'uuid',
    org: 'uuid',
    state: 'text',
    summary: 'text',
    before: 'json',
    after: 'json',
    evidence: 'json',
    createdAt: 'time',
  },
});

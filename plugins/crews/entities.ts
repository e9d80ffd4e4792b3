import { defineEntity } from 'ffai-agent/sdk';
import type {
  AgentTerms,
  Amount,
  ChildReport,
  CrewOutcome,
  JsonObject,
  Mandate,
  ResultEvent,
  Services,
  Usage,
} from 'ffai-agent/sdk';

import type { CrewEnd } from './views.ts';

export type Used = Pick<
  Services,
  'agents' | 'audit' | 'callers' | 'contributions' | 'database' | 'hooks' | 'jobs' | 'sessions' | 'settings' | 'tasks' | 'turns'
>;

export const LEAD = 'lead';

export interface Cost {
  readonly usage: Usage;
  readonly costUsd: number;
}

/** What an agent is, which never changes. */
export interface Seat {
  readonly role: string;
  readonly type: string;
  readonly needsPlan: boolean;
  readonly takesTasks: boolean;
  readonly terms: Omit<AgentTerms, 'budget'> & { readonly asker?: string };
}

export interface Charter {
  readonly goal: string;
  readonly mandate: Mandate;
  readonly budget: Amount & { readonly tokens: number };
  readonly messages: number;
  readonly idleMs: number;
  /** By the agent's name. */
  readonly seats: Readonly<Record<string, Seat>>;
}

export interface Agent {
  readonly name: string;
  readonly session: string;
  /** `busy` lasts from a wake to the end of the last turn that carries it on. One that is `stopped` can come back, unlike one that is `gone`. */
  state: 'idle' | 'busy' | 'stopped' | 'gone';
  wakes: number;
  idleUntil?: number;
  /** The message of its latest wake, until that turn has begun. */
  opening?: { readonly text: string; readonly planMode: boolean };
  /** What its session may have spent by the end of this wake. */
  ceiling?: Amount;
  /** The task that it has been told to do, and when that was claimed, since one can be reopened. */
  task?: string;
  claimedAt?: string;
  /** How often in a row it has been told to go on with that task, and how many of its turns in a row have failed. */
  nudges: number;
  failures: number;
  /** Why its last turn ended before it was done. */
  cutShort?: string;
  /** It reads that before it takes another task. */
  hasResponse?: boolean;
  /** Its task was stopped, so the cancelling of its turn is not meant for the agent itself. */
  isRecalled?: boolean;
  isApproved?: boolean;
  isLeaving?: boolean;
  /** The wake after which the SubagentStop hooks last ran. */
  hookedAt?: number;
  /** Why it is gone. */
  farewell?: 'shut_down' | 'stopped' | 'failed' | 'crew_ended';
  spent: Cost;
  /** What the leading session has yet to be told of. */
  unreported?: Cost;
}

export interface Note {
  readonly id: string;
  readonly text: string;
  readonly wake?: boolean;
  readonly from?: ChildReport;
}

export interface Crew {
  id: string;
  org: string;
  /** The leading conversation. */
  session: string;
  createdAt: Date;
  ended: CrewEnd | null;
  charter: Charter;
  agents: Agent[];
  /** `mail` numbers all mail, and `messages` counts what the cap is on. `hasNews` is set from a wake until the lead is told of a rest. */
  tally: { mail: number; messages: number; hasNews?: boolean };
  /** For the leading session, until they have been posted. */
  notes: Note[];
}

export const Crews = defineEntity<Crew>({
  table: 'crews',
  key: ['id'],
  fields: {
    id: 'uuid',
    org: 'uuid',
    session: 'uuid',
    createdAt: 'time',
    ended: 'text',
    charter: 'json',
    agents: 'json',
    tally: 'json',
    notes: 'json',
  },
});

/** A message; with `kind`, a request; with `answers`, the response to the request of that number. */
export interface Mail {
  crew: string;
  seq: number;
  org: string;
  session: string;
  at: Date;
  sender: string;
  recipient: string;
  text: string;
  isUnread: boolean;
  kind?: string | null;
  data?: JsonObject | null;
  expiresAt?: Date | null;
  answers?: number | null;
  outcome?: CrewOutcome | null;
}

export const Mails = defineEntity<Mail>({
  table: 'crew_mail',
  key: ['crew', 'seq'],
  fields: {
    crew: 'uuid',
    seq: 'integer',
    org: 'uuid',
    session: 'uuid',
    at: 'time',
    sender: 'text',
    recipient: 'text',
    text: 'text',
    isUnread: 'boolean',
    kind: 'text',
    data: 'json',
    expiresAt: 'time',
    answers: 'integer',
    outcome: 'text',
  },
});

export interface Ending extends Cost, Pick<ResultEvent, 'subtype' | 'error'> {
  readonly agent: string;
  readonly wake: number;
}

export const Endings = defineEntity<{ position: number; org: string; session: string; crew: string; ending: Ending }>({
  table: 'crew_endings',
  key: ['position'],
  fields: { position: 'integer', org: 'uuid', session: 'uuid', crew: 'uuid', ending: 'json' },
});

/** All that a job needs to find a crew. `due` is the time that it was set for. */
export type CrewRef = { org: string; id: string; due?: number };

import type { CallContext } from '../call.ts';
import type { Actor } from '../identity.ts';
import type { JsonObject } from '../json.ts';
import type { Store } from './database.ts';

/** What is hashed. `chain` is `session:ID` or `org:ID`. */
export interface AuditEvent {
  chain: string;
  seq: number;
  type: string;
  actor: Actor;
  at: string;
  key: string;
  payload: JsonObject;
}

export interface ChainHead {
  readonly seq: number;
  readonly mac: string;
}

/** Text that an event vouches for by a salted digest, and that can be erased without breaking the chain. */
export interface Salted {
  readonly salt: string;
  readonly text: string;
}

export interface SealedEvent extends ChainHead {
  /** The event in RFC 8785 form, stored byte for byte. */
  readonly json: string;
  readonly detail?: Salted;
}

export interface Verification {
  valid: boolean;
  /** How many events were found sound. */
  events: number;
  brokenAt?: { seq: number; reason: string };
}

export interface ChainId {
  readonly kind: 'session' | 'org';
  readonly id: string;
}

export interface Audit {
  /** Adds to an organisation's chain. Pass the transaction that makes the change, so that both happen or neither. */
  append(event: { org: string; actor: Actor; type: string; payload: JsonObject }, transaction?: Store): Promise<void>;
  /** Adds to the chain of a running turn. It is stored before that turn's result is sent. */
  record(within: CallContext, type: string, payload: JsonObject): void;
  verify(chain: ChainId): Promise<Verification>;
}

import type { CallContext } from '../call.ts';
import type { Actor } from '../identity.ts';
import type { JsonObject } from '../json.ts';
import type { Store } from './database.ts';

/** What is hashed. `chain` is `session:ID` or `org:ID`, and `prev` the SHA-256 of the event before. */
export interface AuditEvent {
  chain: string;
  org: string;
  seq: number;
  prev: string;
  type: string;
  actor: Actor;
  at: string;
  key: string;
  payload: JsonObject;
}

export interface ChainId {
  readonly kind: 'session' | 'org';
  readonly id: string;
}

export interface ChainHead {
  readonly seq: number;
  readonly mac: string;
  readonly hash: string;
}

/** Text that an event vouches for by a salted digest, and that can be erased without breaking the chain. */
export interface Salted {
  readonly salt: string;
  readonly text: string;
}

export interface StoredEvent {
  readonly seq: number;
  readonly mac: string;
  /** The event in RFC 8785 form, byte for byte as it was sealed. */
  readonly json: string;
  readonly detail?: Salted;
  /** These two come from a scan of the database: the search columns, and the digest of the event's message, or null if that is gone. */
  readonly facets?: string;
  readonly messageDigest?: string | null;
}

export interface SealedEvent extends StoredEvent, ChainHead {
  readonly event: AuditEvent;
}

/** Stands before a chain's events in a scan. An export has only `chain`. */
export interface ChainStart {
  readonly chain: ChainId;
  readonly org?: string;
  readonly head?: Omit<ChainHead, 'hash'>;
  readonly lastMessage?: number;
  readonly member?: string;
  /** The database says that a checkpoint covers all of it. */
  readonly isMarkedSigned?: boolean;
}

/** Chains one after another, in pages. */
export type ChainPages = AsyncIterable<readonly (ChainStart | StoredEvent)[]>;

export interface Verification {
  valid: boolean;
  /** How many events were found sound. */
  events: number;
  brokenAt?: { seq: number; reason: string };
}

/** Says what is wrong with an event's MAC, if anything. */
export type SealCheck = (previousMac: string, row: StoredEvent, keyId: string) => string | undefined;

export interface OrgEvent {
  readonly org: string;
  readonly actor: Actor;
  readonly type: string;
  readonly payload: JsonObject;
}

export interface Audit {
  /** Adds to one organisation's chain. Pass the transaction that makes the change, so that both happen or neither. */
  append(events: OrgEvent | readonly OrgEvent[], transaction?: Store): Promise<void>;
  /** Adds to the chain of a running turn. It is stored before that turn's result is sent. */
  record(within: CallContext, type: string, payload: JsonObject): void;
  verify(chain: ChainId): Promise<Verification>;
  readonly checkSeal: SealCheck;
}

export interface EventQuery {
  readonly member?: string;
  readonly session?: string;
  readonly type?: string;
  readonly tool?: string;
  readonly verdict?: string;
  readonly risk?: string;
  /** In milliseconds. `to` is not included. */
  readonly from?: number;
  readonly to?: number;
}

/** A chain's last event, with what is needed to check its seal. */
export interface ChainEnd {
  readonly chain: ChainId;
  readonly seq: number;
  readonly last?: StoredEvent;
  readonly previousMac?: string;
}

/** The stored chains, for the plugin that searches, signs and expires them. */
export interface Trail {
  /** One chain's events after a seq, in order. */
  events(chain: ChainId, after: number, limit: number): Promise<StoredEvent[]>;
  /** The organisation's own chain, then those of its sessions, then any events that claim to be its and belong to neither. */
  scanOrg(org: string): ChainPages;
  /** Newest first. Each comes with the cursor that continues after it. */
  search(org: string, query: EventQuery, page: { cursor?: string; limit: number }): Promise<(StoredEvent & { cursor: string })[]>;
  /** Every organisation that has a chain, or only those with events that no checkpoint covers. */
  orgs(which: 'all' | 'unsigned'): Promise<string[]>;
  /** Takes chains that have grown since their last checkpoint, and marks them as covered if the transaction commits. */
  takeUnsigned(org: string, limit: number, transaction: Store): Promise<ChainEnd[]>;
  /** Sessions in id order, from after the given one. */
  sessions(
    org: string,
    which: { id?: string; member?: string; parent?: string; idleSince?: Date; erased?: boolean },
    after: string | undefined,
    limit: number,
  ): Promise<string[]>;
  /** Deletes these erased sessions with their chains, or the chains of all when the organisation is deleted. */
  deleteSessions(org: string, sessions: readonly string[] | 'all', transaction: Store): Promise<void>;
}

/** Signed with Ed25519 over its RFC 8785 form without `signature`. */
export interface Checkpoint {
  org: string;
  /** From 1, for each organisation. */
  n: number;
  at: string;
  /** The SHA-256 of the checkpoint before, so that the latest one vouches for all. */
  previous: string;
  /** Each chain that has grown since: its name, its length and the SHA-256 of its last event, or null if that event's seal was broken. */
  heads: [chain: string, seq: number, hash: string | null][];
  publicKey: string;
  signature: string;
}

export interface TrailReport {
  valid: boolean;
  chains: number;
  events: number;
  checkpoints: number;
  /** The first hundred. */
  faults: { chain?: string; seq?: number; reason: string }[];
}

export interface TrailSource {
  checkpoints(after: number): AsyncIterable<Checkpoint>;
  readonly chains: ChainPages;
  /** The organisation's own chain, read afresh. A database goes on changing while it is verified. */
  ownChain?(): ChainPages;
  /** Without it the source is an export, in which every event must be covered by a checkpoint. */
  readonly checkSeal?: SealCheck;
  readonly publicKeys: readonly string[];
}

export interface Verifier {
  /** Checks one organisation's chains against its checkpoints, and those against the ones that were kept outside. */
  verify(source: TrailSource, held: readonly Checkpoint[]): Promise<TrailReport>;
}

import type { IncomingMessage } from 'node:http';
import type { Dispatcher, RequestInit, Response } from 'undici';
import type { Usage } from '../../schemas/types/event.ts';
import type { Actor, Caller, Principal } from '../identity.ts';
import type { JsonObject } from '../json.ts';
import type { Awaitable } from '../points.ts';
import type { Provider } from '../provider.ts';
import type { BatchRow, Store } from './database.ts';

/** Hints between replicas. A message can be lost, and never returns to the replica that sent it. */
export interface Bus {
  publish(topic: string, message: unknown): void;
  /** Returns a function that stops. */
  subscribe<T>(topic: string, receive: (message: T) => void): () => void;
}

export interface Blobs {
  /** Keeps a tool's large output for one member. Returns what the model is told about reading it. */
  keep(owner: Caller, text: string): Promise<{ id: string; instructions: string }>;
}

export interface Jobs {
  /** Queues one of the calling plugin's own `jobs`. */
  send(name: string, data: JsonObject, options?: { startAfter?: Date }): Promise<void>;
}

/** Values that are loaded once for each organisation, and again after any change to it. */
export interface Snapshots {
  /** `load` is also the key, so pass the same function each time. Versions are checked each second; if that fails, so does this. */
  read<T>(org: string, load: (org: string, version: number) => Promise<T>): Awaitable<T>;
  /** Runs a transaction that raises the organisation's version, then drops its snapshots on every replica. */
  change<T>(org: string, store: Store, work: (transaction: Store) => Promise<T>): Promise<T>;
  drop(org: string): void;
  /** A row whose check refuses as `rights` unless the organisation is still at this version. */
  fence(org: string, version: number): BatchRow;
}

export interface Egress {
  /** Refuses private, loopback and link-local addresses as it connects, unless the operator has allowed them. */
  readonly dispatcher: Dispatcher;
  /** `fetch` on that dispatcher, so that redirects are guarded too. */
  fetch(url: string, init?: RequestInit): Promise<Response>;
  /** For an address that the operator set in the environment. Needs the `operator-addresses` grant. */
  unguarded(): Dispatcher;
}

export interface ChatCompletions {
  /** A provider that speaks the Chat Completions protocol. `provider` is its name, for telling its own opaque data. */
  connect(endpoint: { provider: string; baseUrl: string; apiKey?: string; dispatcher: Dispatcher }): Provider;
}

export interface Directory {
  isEmpty(): Promise<boolean>;
  /** Creates the first organisation with an admin, inside the caller's transaction. Nothing if there is one already. */
  found(admin: { language?: string; timeZone?: string }, actor: Actor, transaction: Store): Promise<Caller | undefined>;
  /** The memberships of an email address, or without one the first admin of the first organisation. */
  find(email?: string): Promise<Caller[]>;
}

export interface Identity {
  /** From the bearer key or the cookie. Nothing when neither is valid. */
  authenticate(request: IncomingMessage): Awaitable<Principal | undefined>;
  /** The token of a one-time sign-in link: for a member, or else for whoever will be the first admin. */
  createLink(member?: Caller): Promise<string>;
}

export interface Http {
  /** The address that users reach. Known once the server listens. */
  readonly url: string;
}

export interface Prices {
  /** In dollars. An unknown model is never free. */
  cost(provider: string, model: string, usage: Usage): number;
  /** In tokens, where it is known. */
  window(model: string): number | undefined;
}

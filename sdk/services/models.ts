// Which models there are, and which of them may see what.
import type { Rights } from '../identity.ts';
import type { Awaitable } from '../points.ts';
import type { Problem } from '../problem.ts';
import type { Model } from '../provider.ts';

/** Where data may go. A profile must be in each list that is given. */
export interface Allowance {
  readonly regions?: readonly string[];
  readonly profiles?: readonly string[];
}

export interface Folder {
  readonly id: string;
  readonly name: string;
  /** Every member has it, and only admins change it. */
  readonly ofOrg: boolean;
  /** The model of its sessions, unless a message names another. */
  readonly model?: string;
  readonly allow?: Allowance;
}

export interface Folders {
  /** The organisation's folders that have a model or an allowance, by id. The map is the same until the organisation changes. */
  ruled(org: string): Awaitable<ReadonlyMap<string, Folder>>;
  /** One of the member's own, or of their organisation's. Any other is a 404 `Problem`. */
  get(rights: Rights, id: string): Promise<Folder>;
}

/** The models that an organisation's data may go to, from one folder or from none. */
export interface Shelf {
  readonly folder?: Folder;
  /** By `profile/model`. A `Problem` says why there is none, or why it may not be used. */
  find(name: string): Model | Problem;
}

export interface Profiles {
  shelf(rights: Pick<Rights, 'org'> & Partial<Rights>, folder?: string): Awaitable<Shelf>;
  /** The models that the member can choose. */
  list(rights: Rights, folder?: string): Promise<(Model & { profile: string; region?: string; isEmbedding: boolean })[]>;
}

export interface Routing {
  /** The organisation's model for embeddings, if one is set and may see data from this folder. */
  embeddingModel(rights: Pick<Rights, 'org'>, folder?: string): Awaitable<string | undefined>;
}

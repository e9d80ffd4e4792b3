// The part of an audit chain that needs no key: its form, and the hashes that link it.
import { hash } from 'node:crypto';
import { configure } from 'safe-stable-stringify';
import type { AuditEvent, ChainId, ChainStart, Salted, SealCheck, StoredEvent, Verification } from './services/audit.ts';

/** RFC 8785. A lone surrogate, which that standard leaves out, is escaped as `JSON.stringify` does. */
export const canonical = configure({ deterministic: true, circularValue: TypeError }) as (value: unknown) => string;

export const GENESIS = { seq: 0, mac: '0'.repeat(64), hash: '' };

export const chainName = ({ kind, id }: ChainId): string => `${kind}:${id}`;

export const linkHash = (json: string): string => hash('sha256', json, 'base64url');

export const digestOf = ({ salt, text }: Salted): string => hash('sha256', salt + text);

/** Text as it is kept in a column for searching: short, and with no character that a column refuses. */
export const facet = (value: unknown): string | null =>
  typeof value === 'string' && value !== '' ? JSON.stringify(value.slice(0, 128)).slice(1, -1) : null;

/** What is stored beside an event so that it can be found: org, time, member, type, tool, verdict, risk and message. */
export function facetsOf({ org, at, actor, type, payload }: AuditEvent): (string | number | null)[] {
  const member = actor.startsWith('member:') ? actor.slice('member:'.length) : null;
  return [
    org,
    Date.parse(at),
    member,
    facet(type),
    facet(payload.tool),
    facet(payload.verdict),
    facet(payload.risk),
    (payload as Vouched).message?.seq ?? null,
  ];
}

/** What an event vouches for beside itself. */
interface Vouched {
  message?: { seq: number; digest: string };
  detailDigest?: string;
}

/** Follows one chain from its start, an event at a time, and keeps the first fault. */
export class ChainWalk {
  readonly name: string;
  /** The last event that was found sound. */
  head = GENESIS;
  readonly #start: ChainStart;
  readonly #checkSeal: SealCheck | undefined;
  #fault: Verification['brokenAt'];
  /** Content that is gone, which is a fault unless an erasure follows. */
  #gone: Verification['brokenAt'];
  #messages = 0;

  constructor(start: ChainStart, checkSeal?: SealCheck) {
    this.name = chainName(start.chain);
    this.#start = start;
    this.#checkSeal = checkSeal;
  }

  /** Returns the event if the chain is still sound. */
  add(row: StoredEvent): AuditEvent | undefined {
    const event = this.#fault ? undefined : this.#read(row);
    if (typeof event === 'string') return void this.fail(event);
    if (!event) return undefined;
    this.head = { seq: row.seq, mac: row.mac, hash: linkHash(row.json) };
    if (event.type === 'session.erased') this.#gone = undefined;
    return event;
  }

  fail(reason: string, seq: number = this.head.seq + 1): void {
    this.#fault ??= { seq, reason };
  }

  end(): Verification {
    const { head, lastMessage = 0 } = this.#start;
    if (head && head.seq > this.head.seq) this.fail('The event is missing.');
    if (lastMessage > this.#messages) this.fail(`Message ${this.#messages + 1} is vouched for by no event.`);
    const brokenAt = this.#gone ?? this.#fault;
    return brokenAt ? { valid: false, events: brokenAt.seq - 1, brokenAt } : { valid: true, events: this.head.seq };
  }

  #read(row: StoredEvent): AuditEvent | string {
    const seq = this.head.seq + 1;
    if (row.seq !== seq) return 'The event is missing.';
    try {
      const event = JSON.parse(row.json) as AuditEvent;
      if (event.chain !== this.name) return 'The event belongs to another chain.';
      if (event.seq !== seq) return `The event is out of order: it was sealed as number ${event.seq}.`;
      return this.#checkSeal?.(this.head.mac, row, event.key) ?? this.#faultIn(event, row) ?? event;
    } catch (error) {
      if (error instanceof SyntaxError || error instanceof TypeError)
        return 'The event has been edited: it is no longer an event in JSON.';
      throw error;
    }
  }

  #faultIn(event: AuditEvent, { seq, mac, detail, facets, messageDigest }: StoredEvent): string | undefined {
    const { head, org, member } = this.#start;
    const { message, detailDigest } = event.payload as Vouched;
    if (event.prev !== this.head.hash) return 'The event does not follow the one before it: one of the two has been edited.';
    if (org !== undefined && event.org !== org) return 'The event belongs to another organisation.';
    if (seq === 1 && member !== undefined && event.actor !== `member:${member}`)
      return 'The session has been given to another member.';
    if (head?.seq === seq && head.mac !== mac) return "The chain's recorded head is not this event.";
    if (facets !== undefined && facets !== facetsOf(event).join('\x1f'))
      return 'The columns by which the event is found have been edited.';
    if (detail && detailDigest !== digestOf(detail)) return 'The arguments kept beside the event have been edited.';
    if (detailDigest && !detail) this.#gone ??= { seq, reason: 'The arguments kept beside the event are missing.' };
    if (!message || messageDigest === undefined) return undefined;
    this.#messages = message.seq;
    if (messageDigest === null) this.#gone ??= { seq, reason: `Message ${message.seq} is missing.` };
    else if (messageDigest !== message.digest) return `Message ${message.seq} has been edited.`;
  }
}

import { createHmac, createSecretKey, randomUUID, type KeyObject } from 'node:crypto';
import { canonical, chainName, linkHash } from '../../sdk/index.ts';
import type { AuditEvent, ChainHead, ChainId, Keys, Salted, SealCheck, SealedEvent } from '../../sdk/index.ts';

export const salted = (text: string): Salted => ({ salt: randomUUID(), text });

export type Unsealed = Pick<AuditEvent, 'type' | 'actor' | 'at' | 'payload'> & { readonly detail?: Salted };

/** Seals with the current root key, and checks with whichever an event names. */
export class Sealer {
  readonly #keys: () => Keys;
  readonly #derived = new Map<string, KeyObject>();
  #currentId: string | undefined;

  constructor(keys: () => Keys) {
    this.#keys = keys;
  }

  seal(chain: ChainId, org: string, head: ChainHead, events: readonly Unsealed[]): SealedEvent[] {
    const [name, key] = [chainName(chain), (this.#currentId ??= this.#keys().id)];
    return events.map(({ type, actor, at, payload, detail }) => {
      const event = { actor, at, chain: name, key, org, payload, prev: head.hash, seq: head.seq + 1, type };
      const json = canonical(event);
      const sealed = { seq: event.seq, mac: this.#mac(key, head.mac, json), hash: linkHash(json), json, event, detail };
      return (head = sealed);
    });
  }

  readonly check: SealCheck = (previousMac, { json, mac }, keyId) => {
    if (!this.#derived.has(keyId) && !this.#keys().ids().includes(keyId))
      return `The event names the key ${keyId}, which this server does not hold.`;
    return this.#mac(keyId, previousMac, json) === mac
      ? undefined
      : 'The event does not match its MAC: one of them has been edited.';
  };

  #mac(keyId: string, previousMac: string, json: string): string {
    let key = this.#derived.get(keyId);
    if (!key) this.#derived.set(keyId, (key = createSecretKey(this.#keys().derive('audit', keyId))));
    return createHmac('sha256', key)
      .update(previousMac + json)
      .digest('hex');
  }
}

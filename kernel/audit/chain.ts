import { createHmac, createSecretKey, hash, randomUUID, type KeyObject } from 'node:crypto';
import { configure } from 'safe-stable-stringify';
import type { AuditEvent, ChainHead, ChainId, Keys, Salted, SealedEvent } from '../../sdk/index.ts';

export const GENESIS: ChainHead = { seq: 0, mac: '0'.repeat(64) };

/** RFC 8785. A lone surrogate, which that standard leaves out, is escaped as `JSON.stringify` does. */
export const canonical = configure({ deterministic: true, circularValue: TypeError }) as (value: unknown) => string;

export const nameOf = ({ kind, id }: ChainId): string => `${kind}:${id}`;

export const salted = (text: string): Salted => ({ salt: randomUUID(), text });

export const digestOf = ({ salt, text }: Salted): string => hash('sha256', salt + text);

export type Unsealed = Pick<AuditEvent, 'type' | 'actor' | 'at' | 'payload'> & { readonly detail?: Salted };

export class Sealer {
  readonly keyId: string;
  readonly #key: KeyObject;

  constructor(keys: Keys) {
    this.keyId = keys.id;
    this.#key = createSecretKey(keys.derive('audit'));
  }

  mac(previous: ChainHead, json: string): string {
    return createHmac('sha256', this.#key)
      .update(previous.mac + json)
      .digest('hex');
  }

  seal(chain: ChainId, previous: ChainHead, { type, actor, at, payload, detail }: Unsealed): SealedEvent {
    const seq = previous.seq + 1;
    const json = canonical({ actor, at, chain: nameOf(chain), key: this.keyId, payload, seq, type } satisfies AuditEvent);
    return { seq, mac: this.mac(previous, json), json, detail };
  }
}

import { hkdfSync } from 'node:crypto';
import { Problem, seal, unseal, type Keys } from '../../sdk/index.ts';

const expand = (key: Buffer, info: string): Buffer => Buffer.from(hkdfSync('sha256', key, 'ffai-agent', info, 32));

export interface RootKeys {
  readonly current: Buffer;
  readonly previous?: Buffer;
}

/**
 * Every key derives from a master, which derives from a root key. A retired root key's master is kept, sealed by its
 * successor, so that old chains verify while no root key is ever stored.
 */
export class Keyring {
  readonly id: string;
  readonly previousId: string | undefined;
  readonly #masters = new Map<string, Buffer>();

  constructor({ current, previous }: RootKeys) {
    this.id = this.#add(expand(current, 'master'));
    this.previousId = previous && !previous.equals(current) ? this.#add(expand(previous, 'master')) : undefined;
  }

  /** `owner` is a plugin's id, or starts with `@`, which no plugin's can. */
  keysFor(owner: string): Keys {
    const wrapping = (id: string): Buffer => expand(this.#master(id), '@kernel/ring');
    return {
      id: this.id,
      previousId: this.previousId,
      ids: () => [...this.#masters.keys()],
      derive: (purpose, rootId = this.id) => expand(this.#master(rootId), `${owner}/${purpose}`),
      sealPrevious: () => seal(wrapping(this.id), this.previousId!, this.#master(this.previousId!)),
      restore: (id, sealed, successorId) => void this.#add(unseal(wrapping(successorId), id, sealed)),
    };
  }

  #add(master: Buffer): string {
    const id = expand(master, 'key id').toString('hex', 0, 4);
    this.#masters.set(id, master);
    return id;
  }

  #master(id: string): Buffer {
    const master = this.#masters.get(id);
    if (!master)
      throw new Problem(
        503,
        'key_not_held',
        `This server does not hold the root key ${id}. If that key is new, restart the server with it.`,
      );
    return master;
  }
}

// The open connections. Each member has their own to a server, so that none sees another's session.
import { Problem, referenceIn, type Caller } from 'ffai-agent/sdk';
import { LRUCache } from 'lru-cache';
import type { ClientUsed } from './entities.ts';
import { LIMITS } from './limits.ts';
import { Link } from './link.ts';
import { digest, type Server } from './servers.ts';
import type { Access } from './transports.ts';

export const connectionOf = ({ name }: Server): string => `mcp.${name}`;

export class Links {
  readonly #used: ClientUsed;
  readonly #onChanged: (server: Server) => void;
  readonly #all = new Set<Link>();
  readonly #open = new LRUCache<string, { link: Link; terms: string }>({
    max: LIMITS.links,
    ttl: LIMITS.idleMs,
    ttlAutopurge: true,
    updateAgeOnGet: true,
    dispose: ({ link }) => link.retire(),
  });
  #isStopped = false;

  constructor(used: ClientUsed, onChanged: (server: Server) => void) {
    this.#used = used;
    this.#onChanged = onChanged;
  }

  /** `fresh` is a secret that is not in the vault yet. */
  async accessFor(server: Server, caller: Caller | undefined, signal: AbortSignal, fresh?: string): Promise<Access> {
    const { auth, env: given = {}, url } = server.definition;
    const secrets = await this.#used.secrets.of(server.org);
    const query = [...(URL.parse(url ?? '')?.searchParams ?? [])];
    const values = query
      .filter(([name, value]) => /key|token|secret|auth|sig|pass/i.test(name) && value.length >= 8)
      .map(([, value]) => value);
    function resolve(text: string): string {
      const name = referenceIn(text);
      if (name === undefined) return text;
      if (!secrets.has(name)) throw new Problem(409, 'secret_missing', `${text} is not in the vault. An admin must add it.`);
      values.push(secrets.get(name)!);
      return secrets.get(name)!;
    }
    const env = Object.fromEntries(Object.entries(given).map(([name, value]) => [name, resolve(value)]));
    const token =
      auth?.kind === 'oauth' && caller ? await this.#used.credentials.tokenOf(caller, connectionOf(server), signal) : undefined;
    const value = auth?.kind === 'secret' ? (fresh ?? resolve(auth.secret!)) : token;
    if (value === undefined) return { headers: {}, env, values };
    const { header, prefix = header ? '' : 'Bearer ' } = auth!;
    return { headers: { [header ?? 'authorization']: prefix + value }, env, values: [...values, value], token };
  }

  /** A program is started once for its organisation. Without a member, it is the link that lists tools. */
  for(server: Server, access: Access, member = ''): { link: Link; isNew: boolean } {
    if (this.#isStopped) throw new Error('The server is stopping.');
    const key = `${server.org} ${server.name} ${server.definition.command === undefined ? member : ''}`;
    const terms = digest([server.definition, access]);
    const known = this.#open.get(key);
    if (known?.terms === terms && !known.link.isRetired) return { link: known.link, isNew: false };
    const link = new Link(this.#used.egress, server, access, () => this.#onChanged(server));
    this.#open.set(key, { link, terms });
    this.#all.add(link);
    void link.closed.then(() => this.#all.delete(link));
    return { link, isNew: true };
  }

  forget(org: string, name: string): void {
    for (const key of [...this.#open.keys()]) if (key.startsWith(`${org} ${name} `)) this.#open.delete(key);
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    const closing = [...this.#all].map((link) => link.close());
    this.#open.clear();
    await Promise.all(closing);
  }
}

import { setTimeout as sleep } from 'node:timers/promises';
import type { Actor, Rights, SourcedConnection } from 'ffai-agent/sdk';
import { idOf, settingsOf, type Connection, type Used } from './catalog.ts';
import { isGrantRefused, type Flow, type Tokens } from './flow.ts';

/** A token that has less left than this is refreshed before it is used. */
const MARGIN_MS = 30_000;
const CLAIM = `update connections set refreshing_until = now() + interval '20 seconds'
  where member = $1 and connection = $2 and (refreshing_until is null or refreshing_until < now()) returning member`;

/** It says which hosts it was given for, so that a later version of a plugin cannot send it to others. */
type Grant = Tokens & { hosts: readonly string[]; tokenUrl?: string; resource?: string; wantedScope?: string };

const labelOf = (member: string, connection: string): string => `connection ${member} ${connection}`;
const isFresh = ({ expiresAt = Infinity }: Tokens): boolean => expiresAt > Date.now() + MARGIN_MS;

/** Members' own credentials. */
export class Grants {
  readonly #used: Used;

  constructor(used: Used) {
    this.#used = used;
  }

  async oauthFor(rights: Rights, connection: Connection): Promise<Flow> {
    const spec = await settingsOf(this.#used, rights, connection);
    if (!spec.resource) return new (await import('./oauth.js')).OAuth(this.#used.egress, connection, spec);
    return new (await import('./discovered.js')).Discovered(this.#used, rights.org.id, spec as SourcedConnection['spec']);
  }

  /** What the member has asked for before, and what a refusal has called for since. */
  async scopeFor(rights: Rights, connection: Connection): Promise<string | undefined> {
    const grant = await this.#read(rights, connection);
    return [grant?.authority?.scope, grant?.wantedScope].filter(Boolean).join(' ') || undefined;
  }

  /** A token that only lacks a scope still serves other calls. */
  async refused(rights: Rights, connection: Connection, token: string, scope?: string): Promise<void> {
    await this.#update(rights, connection, (grant) =>
      grant.access === token ? { ...grant, ...(scope ? { wantedScope: scope.slice(0, 1000) } : { expiresAt: 0 }) } : grant,
    );
  }

  async save(rights: Rights, connection: Connection, tokens: Tokens): Promise<void> {
    const [{ database, vault, audit }, org, member, id] = [this.#used, rights.org.id, rights.member.id, idOf(connection)];
    const grant: Grant = {
      ...tokens,
      hosts: connection.spec.hosts,
      resource: connection.spec.resource,
      tokenUrl: (await settingsOf(this.#used, rights, connection)).tokenUrl,
    };
    await database.unscoped().transaction(async (store) => {
      await store.query(
        'insert into connections values ($1, $2, $3, now()) on conflict (member, connection) do update set connected_at = now(), refreshing_until = null',
        [org, member, id],
      );
      await vault.keepPrivate(org, labelOf(member, id), grant, store);
      await audit.append({ org, actor: `member:${member}`, type: 'connection.made', payload: { connection: id } }, store);
    });
  }

  revoke({ org: { id: org }, member: { id: member } }: Rights, id: string, actor: Actor): Promise<boolean> {
    const { database, vault, audit } = this.#used;
    return database.unscoped().transaction(async (store) => {
      if (
        (await store.query('delete from connections where member = $1 and connection = $2 returning member', [member, id]))
          .length === 0
      )
        return false;
      await vault.keepPrivate(org, labelOf(member, id), undefined, store);
      await audit.append({ org, actor, type: 'connection.ended', payload: { connection: id, member } }, store);
      return true;
    });
  }

  /** A token that works, or nothing if the member must connect. One replica refreshes it, and the others wait for that. */
  async tokenFor(rights: Rights, connection: Connection, signal: AbortSignal): Promise<string | undefined> {
    const [store, ids] = [this.#used.database.unscoped(), [rights.member.id, idOf(connection)]];
    for (; ; await sleep(50, undefined, { signal })) {
      const grant = await this.#read(rights, connection);
      if (!grant || isFresh(grant)) return grant?.access;
      if (!grant.refresh) return grant.expiresAt! > Date.now() ? grant.access : undefined;
      if ((await store.query(CLAIM, ids)).length === 0) continue;
      try {
        // Another replica may have finished between the read and the claim.
        const latest = await this.#read(rights, connection);
        return latest?.access === grant.access ? await this.#refresh(rights, connection, grant) : latest?.access;
      } finally {
        await store.query('update connections set refreshing_until = null where member = $1 and connection = $2', ids);
      }
    }
  }

  async #read(rights: Rights, connection: Connection): Promise<Grant | undefined> {
    const grant = await this.#used.vault.readPrivate<Grant>(rights.org.id, labelOf(rights.member.id, idOf(connection)));
    const { hosts, tokenUrl, resource } = await settingsOf(this.#used, rights, connection);
    const isForThis = grant && tokenUrl === grant.tokenUrl && resource === grant.resource;
    return isForThis && hosts.every((host) => grant.hosts.includes(host)) ? grant : undefined;
  }

  async #refresh(rights: Rights, connection: Connection, grant: Grant): Promise<string | undefined> {
    let tokens: Tokens;
    try {
      tokens = await (await this.oauthFor(rights, connection)).refresh(grant);
    } catch (error) {
      if (!isGrantRefused(error)) throw error;
      return void (await this.revoke(rights, idOf(connection), 'system'));
    }
    // The member may have connected afresh meanwhile.
    return (await this.#update(rights, connection, (now) => (now.access === grant.access ? { ...now, ...tokens } : now)))?.access;
  }

  /** Nothing if the member has revoked it. */
  #update({ org, member }: Rights, connection: Connection, change: (grant: Grant) => Grant): Promise<Grant | undefined> {
    const [{ database, vault }, id] = [this.#used, idOf(connection)];
    return database.unscoped().transaction(async (store) => {
      await store.query('select from connections where member = $1 and connection = $2 for update', [member.id, id]);
      const before = await vault.readPrivate<Grant>(org.id, labelOf(member.id, id), store);
      const grant = before && change(before);
      if (grant !== before) await vault.keepPrivate(org.id, labelOf(member.id, id), grant, store);
      return grant;
    });
  }
}

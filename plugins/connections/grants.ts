import { setTimeout as sleep } from 'node:timers/promises';
import type { Actor, Rights } from 'ffai-agent/sdk';
import { idOf, settingsOf, type Connection, type Used } from './catalog.ts';
import type { OAuth, Tokens } from './oauth.ts';

/** A token that has less left than this is refreshed before it is used. */
const MARGIN_MS = 30_000;
const CLAIM = `update connections set refreshing_until = now() + interval '20 seconds'
  where member = $1 and connection = $2 and (refreshing_until is null or refreshing_until < now()) returning member`;

/** It says which hosts it was given for, so that a later version of a plugin cannot send it to others. */
type Grant = Tokens & { hosts: readonly string[]; tokenUrl?: string };

const labelOf = (member: string, connection: string): string => `connection ${member} ${connection}`;
const isFresh = ({ expiresAt = Infinity }: Tokens): boolean => expiresAt > Date.now() + MARGIN_MS;

/** Members' own credentials. */
export class Grants {
  readonly #used: Used;

  constructor(used: Used) {
    this.#used = used;
  }

  async oauthFor(rights: Rights, connection: Connection): Promise<OAuth> {
    const { OAuth: Flow } = await import('./oauth.js');
    return new Flow(this.#used.egress, connection, await settingsOf(this.#used, rights, connection));
  }

  async save(rights: Rights, connection: Connection, tokens: Tokens): Promise<void> {
    const [{ database, vault, audit }, org, member, id] = [this.#used, rights.org.id, rights.member.id, idOf(connection)];
    const grant: Grant = {
      ...tokens,
      hosts: connection.spec.hosts,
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
    const { hosts, tokenUrl } = await settingsOf(this.#used, rights, connection);
    return grant && hosts.every((host) => grant.hosts.includes(host)) && tokenUrl === grant.tokenUrl ? grant : undefined;
  }

  async #refresh(rights: Rights, connection: Connection, grant: Grant): Promise<string | undefined> {
    const [{ database, vault }, { isGrantRefused }, id] = [this.#used, await import('./oauth.js'), idOf(connection)];
    let tokens: Tokens;
    try {
      tokens = await (await this.oauthFor(rights, connection)).refresh(grant.refresh!);
    } catch (error) {
      if (!isGrantRefused(error)) throw error;
      return void (await this.revoke(rights, id, 'system'));
    }
    return database.unscoped().transaction(async (store) => {
      // The member may have revoked it meanwhile.
      if (
        (await store.query('select from connections where member = $1 and connection = $2 for update', [rights.member.id, id]))
          .length === 0
      )
        return undefined;
      await vault.keepPrivate(rights.org.id, labelOf(rights.member.id, id), { ...grant, ...tokens }, store);
      return tokens.access;
    });
  }
}

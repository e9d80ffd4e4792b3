// Browser sessions, and the one-time links that start them.
import type { ServerResponse } from 'node:http';
import { serialize } from 'cookie';
import { Problem, notFound } from 'ffai-agent/sdk';
import type { Handlers, Identity, MemberChange, Rights } from 'ffai-agent/sdk';
import { COOKIE, cookieIn } from './authenticate.ts';
import { LIFETIME_MS, hashOf, isLive, issue, markOf, ownerOf, type Used } from './credentials.ts';
import { Credentials } from './entities.ts';

export function browserSessions(
  used: Used,
  attempt: Identity['attempt'],
): Pick<Identity, 'signIn' | 'createLink'> & { routes: Handlers['routes'] } {
  const { database, snapshots, callers, directory, audit, settings } = used;

  function setCookie(response: ServerResponse, token: string, maxAge: number): void {
    const secure = settings.env.FFAI_PUBLIC_URL?.startsWith('https:');
    response.appendHeader('set-cookie', serialize(COOKIE, token, { httpOnly: true, sameSite: 'lax', path: '/', secure, maxAge }));
  }

  const signIn: Identity['signIn'] = async (rights, by, response) => {
    const [org, member] = [rights.org.id, rights.member.id];
    const { token } = await database.scoped(org).transaction(async (store) => {
      await directory.markJoined({ org, member }, store);
      await store.table(Credentials).delete({ member, kind: 'link' });
      await audit.append({ org, actor: `member:${member}`, type: 'member.signed_in', payload: { by } }, store);
      return issue(store, 'cookie', rights);
    });
    setCookie(response, token, LIFETIME_MS.cookie! / 1000);
  };

  async function spendLink(token: string, profile: MemberChange): Promise<Rights> {
    const spent = await database.unscoped().transaction(async (store) => {
      const link = await store.table(Credentials).findOne({ hash: hashOf(token) });
      if (!isLive(link, 'link') || (await store.table(Credentials).delete({ hash: link.hash })) === 0) return undefined;
      return { ...link, ...(!link.org && (await directory.found(profile, store))) };
    });
    const rights = spent?.org ? await ownerOf(used, spent) : undefined;
    if (!rights || (spent!.name !== null && spent!.name !== markOf(rights)))
      throw new Problem(
        401,
        'link_invalid',
        'This link has been used or has expired. Ask an admin or the operator for a new one.',
      );
    return rights;
  }

  return {
    signIn,

    /** A new link ends the member's earlier ones, unless it is one that anybody could have asked for. */
    async createLink(caller, actor) {
      const owner = caller && (await callers.rights(caller));
      if (caller && owner?.member.kind !== 'person') throw notFound('member');
      return database.unscoped().transaction(async (store) => {
        if (caller && actor !== 'system') await store.table(Credentials).delete({ member: caller.member, kind: 'link' });
        if (caller)
          await audit.append({ org: caller.org, actor, type: 'link.created', payload: { member: caller.member } }, store);
        return (await issue(store, 'link', owner, { name: owner && markOf(owner) })).token;
      });
    },

    routes: {
      async signIn({ body, response, address }) {
        const { token, ...profile } = await body<{ token: string }>();
        await signIn(await attempt(address, () => spendLink(token, profile)), 'link', response);
      },

      async signOut({ caller: { org }, actor, raw, response }) {
        await snapshots.change(org, database.scoped(org), async (store) => {
          await store.table(Credentials).delete({ hash: hashOf(cookieIn(raw) ?? ''), kind: 'cookie' });
          await audit.append({ org, actor, type: 'member.signed_out', payload: {} }, store);
        });
        setCookie(response, '', 0);
      },
    },
  };
}

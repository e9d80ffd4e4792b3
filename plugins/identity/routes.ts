import type { ServerResponse } from 'node:http';
import { serialize } from 'cookie';
import { Problem, isUuid, notFound } from 'ffai-agent/sdk';
import type { Caller, Handlers, RouteRequest, Services } from 'ffai-agent/sdk';
import { COOKIE, cookieIn } from './authenticate.ts';
import { LIFETIME_MS, hashOf, isLive, issue } from './credentials.ts';
import { Credentials } from './entities.ts';

type Used = Pick<Services, 'database' | 'snapshots' | 'callers' | 'directory' | 'audit' | 'settings'>;

export function routesFor({ database, snapshots, callers, directory, audit, settings }: Used): Handlers['routes'] {
  function setCookie(response: ServerResponse, token: string, maxAge: number): void {
    const secure = settings.env.FFAI_PUBLIC_URL?.startsWith('https:');
    response.setHeader('set-cookie', serialize(COOKIE, token, { httpOnly: true, sameSite: 'lax', path: '/', secure, maxAge }));
  }

  /** Not even an admin makes keys for someone else: a key acts as its member, private sessions included. */
  async function keyOwner({ org, params, principal }: RouteRequest): Promise<Caller> {
    const owner = { org: org.id, member: params.id!.toLowerCase() };
    if (!(await callers.rights(owner))) throw notFound('member');
    if (principal!.kind === 'member' && principal!.member.id !== owner.member)
      throw new Problem(403, 'forbidden', "Only that member or the operator can manage a member's keys.");
    return owner;
  }

  return {
    async createKey(request) {
      const owner = await keyOwner(request);
      await request.body();
      return database.scoped(owner.org).transaction(async (store) => {
        const { id, token } = await issue(store, 'key', owner);
        await audit.append(
          { org: owner.org, actor: request.actor, type: 'key.created', payload: { member: owner.member, key: id } },
          store,
        );
        return { id, key: token };
      });
    },

    async revokeKey(request) {
      const { org, member } = await keyOwner(request);
      const id = request.params.key!;
      await snapshots.change(org, database.scoped(org), async (store) => {
        if (!isUuid(id) || (await store.table(Credentials).delete({ id, member, kind: 'key' })) === 0) throw notFound('key');
        await audit.append({ org, actor: request.actor, type: 'key.revoked', payload: { member, key: id } }, store);
      });
    },

    async signIn({ body, response }) {
      const { token, ...profile } = await body<{ token: string; language?: string; timeZone?: string }>();
      const spent = new Problem(
        401,
        'link_invalid',
        'This link has been used or has expired. The operator can print a new one with `ffai link`.',
      );
      const cookie = await database.unscoped().transaction(async (store) => {
        const link = await store.table(Credentials).findOne({ hash: hashOf(token) });
        if (!isLive(link, 'link') || (await store.table(Credentials).delete({ hash: link.hash })) === 0) throw spent;
        const owner = link.org ? { org: link.org, member: link.member! } : await directory.found(profile, 'operator', store);
        if (!owner) throw spent;
        await audit.append(
          { org: owner.org, actor: `member:${owner.member}`, type: 'member.signed_in', payload: { by: 'link' } },
          store,
        );
        return issue(store, 'cookie', owner);
      });
      setCookie(response, cookie.token, LIFETIME_MS.cookie! / 1000);
    },

    async signOut({ caller: { org }, actor, raw, response }) {
      await snapshots.change(org, database.scoped(org), async (store) => {
        await store.table(Credentials).delete({ hash: hashOf(cookieIn(raw) ?? ''), kind: 'cookie' });
        await audit.append({ org, actor, type: 'member.signed_out', payload: {} }, store);
      });
      setCookie(response, '', 0);
    },
  };
}

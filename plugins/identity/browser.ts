// The sessions that one browser holds as a member: the one in use, and one in each other organisation that it signed in to.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Problem, type Identity, type Rights } from 'ffai-agent/sdk';
import type { Authenticator } from './authenticate.ts';
import { cookieIn, setCookie } from './cookies.ts';
import { hashOf, issue, type Used } from './credentials.ts';
import { Credentials } from './entities.ts';

const MOST_HELD = 20;

type Held = Rights & { token: string };

export interface Browser extends Pick<Identity, 'signIn'> {
  /** The one in use comes first. */
  held(request: IncomingMessage): Promise<Held[]>;
  switchTo(org: string, response: ServerResponse): Promise<void>;
  signOut(response: ServerResponse): Promise<void>;
}

export function browserSessions(used: Used, { memberBy }: Authenticator): Browser {
  const { database, snapshots, directory, audit } = used;

  async function liveIn(request: IncomingMessage): Promise<Held[]> {
    const tokens = [cookieIn(request, 'member'), ...(cookieIn(request, 'others')?.split('.', MOST_HELD) ?? [])];
    const found = await Promise.all(
      [...new Set(tokens)].map(async (token) => {
        const rights = token && (await memberBy(hashOf(token), 'cookie'));
        return rights ? [{ ...rights, token }] : [];
      }),
    );
    return found.flat();
  }

  /** A browser that looks signed out holds nothing, or the next person to sign in there would inherit the rest. */
  async function held(request: IncomingMessage): Promise<Held[]> {
    const live = await liveIn(request);
    return live[0]?.token === cookieIn(request, 'member') ? live : [];
  }

  /** Leaves the browser with these sessions, and ends any other that it had. */
  async function keep(kept: readonly Held[], response: ServerResponse): Promise<void> {
    const tokens = kept.slice(0, MOST_HELD).map(({ token }) => token);
    for (const { org, member, token } of await liveIn(response.req)) {
      if (tokens.includes(token)) continue;
      await snapshots.change(org.id, database.scoped(org.id), async (store) => {
        await store.table(Credentials).delete({ hash: hashOf(token), kind: 'cookie' });
        await audit.append({ org: org.id, actor: `member:${member.id}`, type: 'member.signed_out', payload: {} }, store);
      });
    }
    setCookie(used, response, 'member', tokens[0] ?? '');
    setCookie(used, response, 'others', tokens.slice(1).join('.'));
  }

  return {
    held,

    async signIn(rights, by, response) {
      const [org, member] = [rights.org.id, rights.member.id];
      const { token } = await database.scoped(org).transaction(async (store) => {
        await directory.markJoined({ org, member }, store);
        await store.table(Credentials).delete({ member, kind: 'link' });
        await audit.append({ org, actor: `member:${member}`, type: 'member.signed_in', payload: { by } }, store);
        return issue(store, 'cookie', rights);
      });
      await keep([{ ...rights, token }, ...(await held(response.req)).filter((other) => other.org.id !== org)], response);
    },

    async switchTo(org, response) {
      const sessions = await held(response.req);
      const wanted = sessions.find((session) => session.org.id === org.toLowerCase());
      if (!wanted)
        throw new Problem(404, 'not_signed_in', 'This browser is not signed in to that organisation. Sign in there first.');
      await keep([wanted, ...sessions.filter((session) => session !== wanted)], response);
    },

    signOut: (response) => keep([], response),
  };
}

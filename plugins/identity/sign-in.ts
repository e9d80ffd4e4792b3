import { Problem, type Handlers, type Identity, type Points, type Rights } from 'ffai-agent/sdk';
import type { SignIns } from 'ffai-agent/sdk/client';
import type { Browser } from './browser.ts';
import { hashOf, type Used } from './credentials.ts';
import { spendLink } from './links.ts';
import type { Operator } from './operator.ts';

type Elsewhere = Awaited<ReturnType<Points['memberships']['handler']>>;

export function signInRoutes(used: Used, browser: Browser, operator: Operator, attempt: Identity['attempt']): Handlers['routes'] {
  const { contributions, log } = used;

  /** The page cannot open without this route, so a plugin that fails is left out. */
  async function elsewhere({ org, member }: Rights): Promise<Elsewhere> {
    const sources = contributions.list('memberships').filter(({ plugin }) => plugin.isOn({ org, member }));
    const lists = sources.map(({ load, plugin }) =>
      load()
        .then((list) => list({ org: org.id, member: member.id }))
        .catch((err: unknown) => (log.warn({ err, id: plugin.id }, "A member's other organisations could not be listed."), [])),
    );
    return (await Promise.all(lists)).flat();
  }

  async function checkKey(key: string): Promise<{ rights?: Rights; isOperator: true }> {
    if (!operator.hasKeyHash(hashOf(key))) throw new Problem(401, 'key_invalid', "That is not the operator's key.");
    return { isOperator: true };
  }

  return {
    async signIns({ raw }): Promise<SignIns> {
      const [current, ...rest] = await browser.held(raw);
      const known = [...rest.map(({ org: { id, name } }) => ({ id, name })), ...(current ? await elsewhere(current) : [])];
      return {
        me: current && { org: { id: current.org.id, name: current.org.name }, member: current.member },
        operator: await operator.isSignedIn(raw),
        others: known
          .filter(({ id }, index) => id !== current?.org.id && known.findIndex((other) => other.id === id) === index)
          .sort((a, b) => a.name.localeCompare(b.name)),
      };
    },

    async signIn({ body, response, address }) {
      const { token, operatorKey, ...profile } = await body<{ token?: string; operatorKey?: string }>();
      if ((token === undefined) === (operatorKey === undefined))
        throw new Problem(400, 'invalid_body', 'Send either /token or /operatorKey.');
      const { rights, isOperator } = await attempt(address, () =>
        token === undefined ? checkKey(operatorKey!) : spendLink(used, token, profile),
      );
      if (rights) await browser.signIn(rights, 'link', response);
      if (!isOperator) return undefined;
      await operator.signIn(token === undefined ? 'key' : 'link', response);
      return { next: rights ? 'setup' : 'operator' };
    },

    switchOrganisation: async ({ body, response }) => browser.switchTo((await body<{ org: string }>()).org, response),

    async signOut({ principal, response }) {
      if (principal!.kind === 'member') await browser.signOut(response);
      await operator.signOut(response);
    },
  };
}

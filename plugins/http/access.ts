// Who may call a route. All of it is decided before the body is read.
import type { IncomingMessage } from 'node:http';
import { Problem, holds, notFound, type Contribution, type Org, type Principal, type Services } from 'ffai-agent/sdk';

export const accessOf = ({ spec }: Contribution<'routes'>): readonly string[] => spec.access ?? ['member'];

export const unauthenticated = (): Problem =>
  new Problem(401, 'unauthenticated', 'Sign in, or send a valid key as "Authorization: Bearer KEY".');

/** A browser sends its cookie along with requests that another site makes, but it also says which site that was. */
export function checkOrigin({ method, headers }: IncomingMessage, principal: Principal | undefined, publicUrl: string): void {
  if (method === 'GET' || method === 'HEAD' || (headers.authorization ?? headers['x-api-key']) !== undefined) return;
  const { origin, host } = headers;
  const isOurs =
    origin === undefined
      ? principal === undefined
      : origin === new URL(publicUrl).origin || (URL.canParse(origin) && new URL(origin).host === host);
  if (!isOurs)
    throw new Problem(403, 'wrong_origin', "A request that is signed in by cookie must come from this server's own page.");
}

function admits(principal: Principal, access: string): boolean {
  if (principal.kind === 'operator') return access === 'operator';
  return access === 'member'
    ? (principal.scopes?.includes('chat') ?? true)
    : access !== 'operator' && holds(principal.member, access);
}

/** Returns the organisation that the request is about, if any. */
export async function authorise(
  orgs: Services['orgs'],
  route: Contribution<'routes'>,
  principal: Principal,
  orgInPath: string | undefined,
): Promise<Org | undefined> {
  const org = principal.kind === 'member' ? principal.org : orgInPath === undefined ? undefined : await orgs.get(orgInPath);
  if (orgInPath !== undefined && org?.id !== orgInPath.toLowerCase()) throw notFound('organisation');
  if (org && !route.plugin.isOn(principal.kind === 'member' ? principal : { org }))
    throw new Problem(404, 'plugin_off', `The plugin ${route.plugin.id} is not switched on for you.`);
  const access = accessOf(route);
  if (!access.some((who) => admits(principal, who))) {
    const needed = access.map((who) =>
      who === 'operator'
        ? "the operator's key or sign-in"
        : who === 'member'
          ? "a member's key with the scope chat"
          : `the permission ${who}`,
    );
    throw new Problem(403, 'forbidden', `This needs ${needed.join(' or ')}.`);
  }
  return org;
}

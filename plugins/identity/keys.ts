import { Problem, holds, isUuid, notFound, pageOf, rightBeyond } from 'ffai-agent/sdk';
import type { Handlers, Rights, RouteRequest } from 'ffai-agent/sdk';
import { issue, type Used } from './credentials.ts';
import { Credentials } from './entities.ts';

const MOST_KEYS = 100;

export function keyRoutes(used: Used): Handlers['routes'] {
  const { database, snapshots, callers, audit, contributions, directory } = used;

  /** A key acts as its member, private sessions included. So an admin can list and revoke anyone's, but make them only for service accounts. */
  async function ownerIn({ org, params, principal }: RouteRequest, isMaking = false): Promise<Rights> {
    const owner = await callers.rights({ org: org.id, member: params.id!.toLowerCase() });
    if (!owner) throw new Problem(404, 'not_found', 'There is no such member, or they are suspended.');
    if (principal!.kind === 'operator') return owner;
    const { member, scopes } = principal!;
    const isManager = holds(member, 'members.manage') && !rightBeyond(owner.member, member);
    if (isMaking && scopes) throw new Problem(403, 'forbidden', 'A key with scopes cannot make keys.');
    if ((member.id === owner.member.id && !scopes) || (isManager && (!isMaking || owner.member.kind === 'service'))) return owner;
    throw new Problem(403, 'forbidden', "Only that member or the operator can do this with a member's keys.");
  }

  return {
    async createKey(request) {
      const { principal, actor } = request;
      const owner = await ownerIn(request, true);
      const { name, scopes, expiresAt: asked } = await request.body<{ name?: string; scopes?: string[]; expiresAt?: string }>();
      const known = ['chat', ...contributions.list('permissions').map((permission) => permission.name)];
      const unknown = scopes?.find((scope) => !known.includes(scope));
      if (unknown !== undefined)
        throw new Problem(
          400,
          'invalid_body',
          `There is no scope ${JSON.stringify(unknown)}. The scopes are: ${known.join(', ')}.`,
        );
      if (asked && !(Date.parse(asked) > Date.now() && new Date(asked).getUTCFullYear() < 9999))
        throw new Problem(400, 'invalid_body', '/expiresAt must be in the future, and before the year 9999.');
      // A key cannot be used to outlive itself.
      const latest = principal?.kind === 'member' && principal.by === 'key' ? principal.expiresAt : undefined;
      const expiresAt = asked && !(latest && latest < new Date(asked)) ? new Date(asked) : latest;

      const [org, member] = [owner.org.id, owner.member.id];
      return database.scoped(org).transaction(async (store) => {
        await directory.markJoined({ org, member }, store);
        const held = await store.table(Credentials).count({ member, kind: 'key', generation: owner.member.generation });
        if (held >= MOST_KEYS)
          throw new Problem(409, 'too_many_keys', `A member has at most ${MOST_KEYS} keys. Revoke one first.`);
        const { id, token } = await issue(store, 'key', owner, { name, scopes, expiresAt });
        await audit.append({ org, actor, type: 'key.created', payload: { member, key: id, scopes, expiresAt } }, store);
        return { id, key: token, expiresAt };
      });
    },

    async listKeys(request) {
      const { org, member } = await ownerIn(request);
      const { cursor, limit } = request.page;
      const where = {
        member: member.id,
        kind: 'key',
        generation: member.generation,
        ...(cursor && { id: { $gt: cursor } }),
      } as const;
      const rows = await database
        .scoped(org.id)
        .table(Credentials)
        .find(where, { orderBy: { id: 'asc' }, limit: limit + 1 });
      return pageOf(
        rows.map(({ id, name, scopes, createdAt, expiresAt, lastUsedAt }) => ({
          id,
          name,
          scopes,
          createdAt,
          expiresAt,
          lastUsedAt,
        })),
        limit,
        ({ id }) => id,
      );
    },

    async revokeKey(request) {
      const owner = await ownerIn(request);
      const [org, member, id] = [owner.org.id, owner.member.id, request.params.key!];
      await snapshots.change(org, database.scoped(org), async (store) => {
        if (!isUuid(id) || (await store.table(Credentials).delete({ id, member, kind: 'key' })) === 0) throw notFound('key');
        await audit.append({ org, actor: request.actor, type: 'key.revoked', payload: { member, key: id } }, store);
      });
    },
  };
}

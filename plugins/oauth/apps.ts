// The connected apps, as members and admins see them.
import { Problem, isUuid, notFound, pageOf, rightBeyond, withOwn, type Handlers, type RouteRequest } from 'ffai-agent/sdk';
import { Grants } from './entities.ts';
import { ownersOf, revoke, unexpired } from './grants.ts';
import type { Used } from './terms.ts';

const whose = (request: RouteRequest): { member?: string } => (request.params.org ? {} : { member: request.caller.member });

export const appRoutes = (used: Used): Handlers['routes'] =>
  withOwn({
    async list(request) {
      const [org, { cursor, limit }] = [request.org.id, request.page];
      const where = { ...whose(request), ...unexpired(), ...(cursor && { id: { $gt: cursor } }) };
      const rows = await used.database
        .scoped(org)
        .table(Grants)
        .find(where, { orderBy: { id: 'asc' }, limit: limit + 1 });
      const { items, nextCursor } = pageOf(rows, limit, ({ id }) => id);
      const ownerOf = await ownersOf(used, org, items);
      const shown = items.flatMap((grant) => {
        const [owner, { org: _org, generation: _generation, ...app }] = [ownerOf(grant), grant];
        return owner ? [{ ...app, memberName: owner.name }] : [];
      });
      return { items: shown, nextCursor };
    },

    async disconnect(request) {
      const { org, params, principal, actor } = request;
      const grant =
        isUuid(params.id!) &&
        (await used.database
          .scoped(org.id)
          .table(Grants)
          .findOne({ id: params.id!, ...whose(request) }));
      if (!grant) throw notFound('connected app');
      const owner = await used.callers.rights({ org: org.id, member: grant.member });
      const beyond =
        owner &&
        principal?.kind === 'member' &&
        principal.member.id !== grant.member &&
        rightBeyond(owner.member, principal.member);
      if (beyond) throw new Problem(403, 'forbidden', `That member has ${beyond}, which you lack.`);
      await revoke(used, grant, actor, 'by_person');
    },
  });

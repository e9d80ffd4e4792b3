import { notFound, pageOf, type Handlers, type RouteRequest } from 'ffai-agent/sdk';
import { latestIn } from './change.ts';
import { Mails, type Crew, type Used } from './entities.ts';
import { mailView, statusOf } from './status.ts';
import { stop } from './stop.ts';

export function routesIn(used: Used): NonNullable<Handlers['routes']> {
  const crewOf = async ({ caller, params }: RouteRequest): Promise<Crew | undefined> =>
    latestIn(used, caller.org, (await used.sessions.get(caller, params.id!)).id);

  return {
    async status(request) {
      const crew = await crewOf(request);
      return { crew: crew ? await statusOf(used, crew) : null };
    },

    async mail(request) {
      const [crew, { cursor, limit }] = [await crewOf(request), request.page];
      if (!crew) return { items: [], nextCursor: null };
      const mail = await used.database
        .scoped(crew.org)
        .table(Mails)
        .find(
          { crew: crew.id, seq: { $lt: Math.min(Number(cursor ?? Infinity), crew.tally.mail + 1) } },
          { orderBy: { seq: 'desc' }, limit: limit + 1 },
        );
      return pageOf(mail.map(mailView), limit, ({ seq }) => seq);
    },

    async stop(request) {
      const crew = await crewOf(request);
      if (!crew) throw notFound('crew');
      await stop(used, crew, (await request.body<{ agent?: string }>()).agent);
    },
  };
}

import { Readable } from 'node:stream';
import { notFound, type Handlers, type RouteRequest, type TaskGraph, type TaskStatus, type Tasks } from 'ffai-agent/sdk';
import { asText } from './background/references.ts';
import { leftBy } from './background/transcript.ts';
import type { Graphs } from './graph/graphs.ts';
import { byId, hasEnded } from './graph/rows.ts';
import type { Used } from './used.ts';

export function routesOf({ sessions, journal }: Used, graphs: Graphs, tasks: Tasks): Handlers['routes'] {
  const graphOf = async ({ caller, params }: RouteRequest): Promise<TaskGraph> => ({
    ...caller,
    session: (await sessions.get(caller, params.id!)).id,
  });
  return {
    list: async (request) =>
      tasks.list(await graphOf(request), request.page, { status: request.query.status as TaskStatus | undefined }),
    read: async (request) => tasks.get(await graphOf(request), request.params.task!),
    stop: async (request) => tasks.stop(await graphOf(request), request.params.task!),
    async output(request) {
      const row = await byId(graphs.store, await graphOf(request), request.params.task!);
      const { value } = await leftBy(journal, row);
      if (value === undefined || !hasEnded(row)) throw notFound('output');
      await request.download(`${request.params.task}.txt`, 'text/plain', Readable.from([asText(value)]));
    },
  };
}

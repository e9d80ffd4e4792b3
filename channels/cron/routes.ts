import {
  Problem,
  isProblem,
  pageByName,
  pageOf,
  type Caller,
  type Handlers,
  type Rights,
  type RouteRequest,
} from 'ffai-agent/sdk';
import { pausedAs, type Book, type Change } from './book.ts';
import { approvable, placesOf } from './choices.ts';
import { define, timingOf, type Asked } from './define.ts';
import type { Occurrences } from './occurrences.ts';
import type { Schedule, Used } from './schedule.ts';
import { firstAfter, timesFrom } from './times.ts';
import { listOf, runsOf, viewsOf, type ScheduleView } from './views.ts';
import type { Wakes } from './wakes.ts';

const PREVIEWED = 5;

type Body = Asked & Pick<Change, 'webhook'> & { paused?: boolean };

function changeIn({ webhook, paused }: Body): Change {
  const url = webhook && URL.canParse(webhook.url) ? new URL(webhook.url) : undefined;
  if (webhook && !(url && /^https?:$/.test(url.protocol) && !url.username && !url.password))
    throw new Problem(
      400,
      'invalid_webhook',
      'The webhook needs an address such as https://example.com/hook, with no password in it.',
    );
  return { webhook, paused: pausedAs(paused) };
}

export function routesOf(used: Used, book: Book, occurrences: Occurrences, wakes: Wakes): Handlers['routes'] {
  const { database, callers } = used;
  const named = ({ caller, params }: RouteRequest): Promise<Schedule> => book.find(caller, params.id!);
  const view = async (caller: Caller, id: string): Promise<ScheduleView> =>
    (await viewsOf(database.unscoped(), [await book.find(caller, id)]))[0]!;

  /** A key's scopes do not narrow a turn, so they do not narrow this either. */
  async function rightsOf({ caller }: RouteRequest): Promise<Rights> {
    const rights = await callers.rights(caller);
    if (!rights) throw new Problem(403, 'not_a_member', 'The member has been suspended.');
    return rights;
  }

  return {
    list: async ({ caller, page: { cursor, limit } }) =>
      pageOf(await listOf(database.unscoped(), caller, cursor, limit + 1), limit, ({ id }) => id),
    get: ({ caller, params }) => view(caller, params.id!),
    remove: ({ caller, params }) => book.remove(caller, params.id!),
    run: async ({ caller, params }) => ({ session: await occurrences.runNow(caller, params.id!) }),

    async create(request) {
      const body = await request.body<Body>();
      return view(
        request.caller,
        await book.create(request.caller, await define(used, await rightsOf(request), body), changeIn(body)),
      );
    },

    async change(request) {
      const { id, definition: before } = await named(request);
      const body = await request.body<Body>();
      const isDefined = Object.keys(body).some((field) => field !== 'paused' && field !== 'webhook');
      const definition = isDefined ? await define(used, await rightsOf(request), body, before) : undefined;
      await book.change(request.caller, id, { ...changeIn(body), definition });
      return view(request.caller, id);
    },

    async runs(request) {
      const [{ id }, { cursor, limit }] = [await named(request), request.page];
      return pageOf(await runsOf(database.unscoped(), id, cursor, limit + 1), limit, ({ position }) => position);
    },

    async preview(request) {
      const rights = await rightsOf(request);
      try {
        const timing = timingOf(rights, request.query);
        return {
          when: timing.when,
          timeZone: timing.timeZone,
          nextRuns: timesFrom(timing, firstAfter(timing, Date.now()), PREVIEWED),
        };
      } catch (error) {
        if (isProblem(error)) return { nextRuns: [], problem: error.message };
        throw error;
      }
    },

    async choices(request) {
      const rights = await rightsOf(request);
      const tools = (await approvable(used, rights)).map(({ name, description, effect }) => ({ name, description, effect }));
      return { destinations: await placesOf(used, rights), tools };
    },

    wakes: async ({ caller, page }) => pageByName(await wakes.list(caller), page, ({ id }) => id),
    cancelWake: ({ caller, params }) => wakes.cancel(caller, params.id!),
  };
}

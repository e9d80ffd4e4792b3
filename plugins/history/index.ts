import { definePlugin, notFound, type ToolCall } from 'ffai-agent/sdk';
import { Indexer, type Used } from './indexer.ts';
import { search, type Listed } from './search.ts';

const MOST_HITS = { route: 50, tool: 10 };
const WAIT_MS = { route: 1000, tool: 30_000 };
const MOST_READ = { messages: 40, characters: 8000 };

export default definePlugin<keyof Used>((used) => {
  const { sessions, folders } = used;
  const indexer = new Indexer(used);

  /** What is in a folder that limits where data may go reaches no model from outside that folder. */
  async function readableIn({ caller, session }: ToolCall): Promise<Listed[]> {
    const [all, ruled] = [await sessions.all(caller), await folders.ruled(caller.org)];
    return all.filter(({ folder }) => !folder || folder === session.folder || !ruled.get(folder)?.allow);
  }

  return {
    routes: {
      search: ({ caller, query, page }) =>
        search(sessions, indexer, {
          caller,
          text: query.q ?? '',
          cursor: page.cursor,
          limit: Math.min(page.limit, MOST_HITS.route),
          waitMs: WAIT_MS.route,
          among: () => sessions.all(caller),
        }),
    },
    tools: {
      search: ({ query, cursor }: { query: string; cursor?: string }, call) =>
        search(sessions, indexer, {
          caller: call.caller,
          text: query,
          cursor,
          limit: MOST_HITS.tool,
          waitMs: WAIT_MS.tool,
          among: async () => (await readableIn(call)).filter(({ id }) => id !== call.session.id),
        }),

      async read({ sessionId, from = 1, offset = 0 }: { sessionId: string; from?: number; offset?: number }, call) {
        const session = (await readableIn(call)).find(({ id }) => id === sessionId.toLowerCase());
        if (!session) throw notFound('session');
        const to = from + MOST_READ.messages - 1;
        const [said] = await sessions.said(call.caller, [{ session: session.id, from, to }]);
        const [{ title }, messages] = [session, [] as object[]];
        let room = MOST_READ.characters;
        for (const message of said!) {
          const [characters, start] = [[...message.text], message.seq === from ? offset : 0];
          const part = characters.slice(start, start + room);
          if (part.length > 0) messages.push({ ...message, text: part.join('') });
          if (start + room < characters.length) return { title, messages, next: { from: message.seq, offset: start + room } };
          room -= part.length;
        }
        return { title, messages, next: to < session.messageCount ? { from: to + 1 } : undefined };
      },
    },
    stop: () => indexer.stop(),
  };
});

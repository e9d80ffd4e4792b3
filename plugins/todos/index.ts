import { definePlugin } from 'ffai-agent/sdk';
import { TodoLists, type TodoList } from './entities.ts';

export default definePlugin<'database' | 'sessions'>(({ database, sessions }) => {
  const read = async (org: string, session: string): Promise<Pick<TodoList, 'todos'>> => ({
    todos: (await database.scoped(org).table(TodoLists).findOne({ session }))?.todos ?? [],
  });

  return {
    tools: {
      async write({ todos }: Pick<TodoList, 'todos'>, { org, session }) {
        await database.scoped(org.id).table(TodoLists).upsert({ session: session.id, org: org.id, todos });
        return { todos };
      },
      read: (_input, { org, session }) => read(org.id, session.id),
    },
    routes: { read: async ({ caller, params }) => read(caller.org, (await sessions.get(caller, params.id!)).id) },
  };
});

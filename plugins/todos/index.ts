import { Problem, definePlugin } from 'ffai-agent/sdk';
import { TodoLists, type TodoList } from './entities.ts';
import { remindOfOpen } from './reminder.ts';

export default definePlugin<'database' | 'sessions'>(({ database, sessions }) => {
  const read = async (org: string, session: string): Promise<Pick<TodoList, 'todos'>> => ({
    todos: (await database.scoped(org).table(TodoLists).findOne({ session }))?.todos ?? [],
  });

  return {
    tools: {
      async write({ todos }: Pick<TodoList, 'todos'>, { org, session }) {
        if (todos.filter(({ status }) => status === 'in_progress').length > 1)
          throw new Problem(400, 'invalid_arguments', 'Only one item can be in progress at a time. The list is as it was.');
        await database.scoped(org.id).table(TodoLists).upsert({ session: session.id, org: org.id, todos });
        return { todos };
      },
      read: (_input, { org, session }) => read(org.id, session.id),
    },
    reminders: { open: remindOfOpen },
    routes: { read: async ({ caller, params }) => read(caller.org, (await sessions.get(caller, params.id!)).id) },
  };
});

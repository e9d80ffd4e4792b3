import { randomUUID } from 'node:crypto';
import { Problem, definePlugin, notFound, type Table, type ToolCall } from 'ffai-agent/sdk';
import { Entries, type Entry } from './entities.ts';

const MOST_ENTRIES = 1000;

export default definePlugin<'database'>(({ database }) => {
  const entries = ({ org }: ToolCall): Table<Entry> => database.scoped(org.id).table(Entries);
  return {
    tools: {
      async list(_input, call) {
        const rows = await entries(call).find({ member: call.member.id }, { orderBy: { createdAt: 'desc' } });
        return { entries: rows.map(({ id, text, createdAt }) => ({ id, text, createdAt })) };
      },
      async save({ text }: { text: string }, call) {
        if ((await entries(call).count({ member: call.member.id })) >= MOST_ENTRIES) {
          throw new Problem(409, 'notebook_full', `The notebook holds ${MOST_ENTRIES} entries. Delete one first.`);
        }
        const id = randomUUID();
        await entries(call).insert({ id, ...call.caller, text, createdAt: new Date() });
        return { id };
      },
      async delete({ id }: { id: string }, call) {
        if ((await entries(call).delete({ id, member: call.member.id })) === 0) throw notFound('entry');
        return { deleted: id };
      },
    },
  };
});

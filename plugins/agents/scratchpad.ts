// Texts that a conversation and the agents below it share.
import { Problem, defineEntity, splitPages, type CallContext } from 'ffai-agent/sdk';
import { rootOf } from './root.ts';
import type { Used } from './used.ts';

const MOST_ENTRIES = 100;
const MOST_CHARACTERS = 200_000;

const Entries = defineEntity<{ session: string; key: string; org: string; characters: number; text: string }>({
  table: 'agent_scratchpads',
  key: ['session', 'key'],
  fields: { session: 'uuid', key: 'text', org: 'uuid', characters: 'integer', text: 'text' },
});

export interface Scratchpad {
  write(input: { key: string; text: string; append?: boolean }, call: CallContext): Promise<{ key: string; characters: number }>;
  read(input: { key?: string; page?: number }, call: CallContext): Promise<object>;
}

export function scratchpadIn({ database, journal, redaction, secrets }: Used): Scratchpad {
  /** An entry is redacted whole, since a secret may lie across two appends or two pages. */
  const redactorOf = async (org: string): Promise<(text: string) => string> => redaction.within(org, await secrets.of(org));

  return {
    async write({ key, text: given, append }, call) {
      const [org, session, redact] = [call.org.id, await rootOf(journal, call), await redactorOf(call.org.id)];
      return database.scoped(org).transaction(async (store) => {
        await store.query('select pg_advisory_xact_lock(hashtextextended($1, 0))', [`scratchpad ${session}`]);
        const entries = store.table(Entries);
        const text = redact(((append && (await entries.findOne({ session, key }))?.text) || '') + given);
        const characters = text.length;
        if (characters > MOST_CHARACTERS)
          throw new Problem(
            413,
            'entry_too_large',
            `The entry would hold ${characters} characters, and the most is ${MOST_CHARACTERS}. Split it over several keys. Nothing was written.`,
          );
        await (text === '' ? entries.delete({ session, key }) : entries.upsert({ session, key, org, characters, text }));
        if ((await entries.count({ session })) > MOST_ENTRIES)
          throw new Problem(
            409,
            'scratchpad_full',
            `The scratchpad holds at most ${MOST_ENTRIES} entries. Write an empty text to remove one.`,
          );
        return { key, characters };
      });
    },

    async read({ key, page = 1 }, call) {
      const [store, session] = [database.scoped(call.org.id), await rootOf(journal, call)];
      if (key === undefined) {
        const rows = await store.query<{ key: string; characters: number }>(
          'select key, characters from agent_scratchpads where session = $1 order by key',
          [session],
        );
        return { entries: rows };
      }
      const entry = await store.table(Entries).findOne({ session, key });
      if (!entry)
        throw new Problem(
          404,
          'unknown_entry',
          `The scratchpad has no entry ${JSON.stringify(key)}. Read it without a key to list them.`,
        );
      const pages = splitPages((await redactorOf(call.org.id))(entry.text));
      if (page > pages.length) throw new Problem(400, 'no_such_page', `The entry ends at page ${pages.length}.`);
      return { key, page, pages: pages.length, text: pages[page - 1] };
    },
  };
}

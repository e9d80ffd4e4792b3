import { definePlugin } from 'ffai-agent/sdk';
import { journalIn } from './journal.ts';
import { viewsOf } from './views.ts';

export default definePlugin<'database'>(({ database }) => {
  const journal = journalIn(database);
  return {
    services: { journal, sessions: viewsOf(database, journal) },
    // The embedded database has one owner, so any lease that is found at the start is a dead process's.
    start: async () =>
      void (
        database.embedded && (await database.unscoped().query('update sessions set lease_until = now() where turn is not null'))
      ),
  };
});

import { definePlugin } from 'ffai-agent/sdk';
import { WINDOW, attemptsIn } from './attempts.ts';
import { authenticator } from './authenticate.ts';
import { browserSessions } from './browser.ts';
import type { Used } from './credentials.ts';
import { Credentials } from './entities.ts';
import { keyRoutes } from './keys.ts';

export default definePlugin<keyof Used>((used) => {
  const attempt = attemptsIn(used.database);
  const { routes, ...browser } = browserSessions(used, attempt);
  const authenticate = authenticator(used);
  return {
    services: { identity: { authenticate, attempt, ...browser } },
    routes: {
      ...routes,
      ...keyRoutes(used),
      async signIns({ raw }) {
        const who = await authenticate(raw);
        const me = who?.kind === 'member' ? { org: { id: who.org.id, name: who.org.name }, member: who.member } : undefined;
        return { me, operator: who?.kind === 'operator', others: [] };
      },
    },
    jobs: {
      async purge() {
        const store = used.database.unscoped();
        await store.table(Credentials).delete({ expiresAt: { $lt: new Date() } });
        await store.query(`delete from sign_in_failures where since < now() - ${WINDOW}`);
      },
    },
  };
});

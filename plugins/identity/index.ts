import { definePlugin } from 'ffai-agent/sdk';
import { WINDOW, attemptsIn } from './attempts.ts';
import { authenticator } from './authenticate.ts';
import { browserSessions } from './browser.ts';
import type { Used } from './credentials.ts';
import { Credentials } from './entities.ts';
import { keyRoutes } from './keys.ts';
import { linkMakers } from './links.ts';
import { operatorOf } from './operator.ts';
import { signInRoutes } from './sign-in.ts';
import { accessTokens } from './tokens.ts';

export default definePlugin<keyof Used>((used) => {
  const [attempt, operator, tokens] = [attemptsIn(used.database), operatorOf(used), accessTokens(used)];
  const checks = authenticator(used, operator, tokens);
  const browser = browserSessions(used, checks);
  return {
    services: { identity: { authenticate: checks.authenticate, tokens, attempt, signIn: browser.signIn, ...linkMakers(used) } },
    routes: { ...signInRoutes(used, browser, operator, attempt), ...keyRoutes(used) },
    jobs: {
      async purge() {
        const store = used.database.unscoped();
        await store.table(Credentials).delete({ expiresAt: { $lt: new Date() } });
        await store.query(`delete from sign_in_failures where since < now() - ${WINDOW}`);
      },
    },
  };
});

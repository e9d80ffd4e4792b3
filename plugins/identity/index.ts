import { definePlugin } from 'ffai-agent/sdk';
import { authenticator } from './authenticate.ts';
import { issue } from './credentials.ts';
import { Credentials } from './entities.ts';
import { routesFor } from './routes.ts';

export default definePlugin<'database' | 'snapshots' | 'callers' | 'directory' | 'audit' | 'settings'>((services) => {
  const { database, audit } = services;
  return {
    services: {
      identity: {
        authenticate: authenticator(services),
        createLink: (owner) =>
          database.unscoped().transaction(async (store) => {
            if (owner)
              await audit.append(
                { org: owner.org, actor: 'operator', type: 'link.created', payload: { member: owner.member } },
                store,
              );
            return (await issue(store, 'link', owner)).token;
          }),
      },
    },
    routes: routesFor(services),
    jobs: {
      purge: async () =>
        void (await database
          .unscoped()
          .table(Credentials)
          .delete({ expiresAt: { $lt: new Date() } })),
    },
  };
});

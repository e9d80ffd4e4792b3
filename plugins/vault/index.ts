import { Problem, definePlugin, notFound, pageOf } from 'ffai-agent/sdk';
import { seal, unseal } from './cipher.ts';
import { Secrets } from './entities.ts';

const MOST_SECRETS = 1000;

export default definePlugin<'database' | 'snapshots' | 'keys' | 'audit'>(({ database, snapshots, keys, audit }) => {
  async function load(org: string): Promise<ReadonlyMap<string, string>> {
    const rows = await database.scoped(org).table(Secrets).find({});
    return new Map(
      rows.map(({ name, sealed }) => [name, JSON.parse(unseal(keys.derive(org), name, sealed).toString()) as string]),
    );
  }

  return {
    services: { secrets: { of: (org) => snapshots.read(org, load) } },

    async start() {
      const rows = await database.unscoped().transaction(async (store) => {
        await store.query('lock table root_keys');
        await store.query('insert into root_keys select $1::text where not exists (select from root_keys)', [keys.id]);
        return store.query<{ id: string }>('select id from root_keys');
      });
      if (rows.some(({ id }) => id === keys.id)) return;
      throw new Error(
        `This data was written with another root key (${rows[0]!.id}, not ${keys.id}). Set FFAI_ROOT_KEY to that key, or restore the file root.key in FFAI_HOME.`,
      );
    },

    routes: {
      async list({ org, page }) {
        const rows = await database
          .scoped(org.id)
          .table(Secrets)
          .find({ name: { $gt: page.cursor ?? '' } }, { orderBy: { name: 'asc' }, limit: page.limit + 1 });
        return pageOf(
          rows.map(({ name, updatedAt }) => ({ name, reference: `secret://${name}`, updatedAt })),
          page.limit,
          ({ name }) => name,
        );
      },

      async put({ org: { id: org }, params: { name = '' }, actor, body }) {
        if (!/^[\w.-]{1,64}$/.test(name))
          throw new Problem(400, 'invalid_name', "A secret's name is up to 64 letters, digits, dots, hyphens and underscores.");
        const { value } = await body<{ value: string }>();
        const sealed = seal(keys.derive(org), name, Buffer.from(JSON.stringify(value)));
        await snapshots.change(org, database.scoped(org), async (store) => {
          await store.table(Secrets).upsert({ org, name, sealed, updatedAt: new Date() });
          if ((await store.table(Secrets).count({})) > MOST_SECRETS)
            throw new Problem(409, 'too_many_secrets', `An organisation holds at most ${MOST_SECRETS} secrets.`);
          await audit.append({ org, actor, type: 'secret.saved', payload: { name } }, store);
        });
        return { name, reference: `secret://${name}` };
      },

      remove: ({ org: { id: org }, params: { name = '' }, actor }) =>
        snapshots.change(org, database.scoped(org), async (store) => {
          if ((await store.table(Secrets).delete({ name })) === 0) throw notFound('secret');
          await audit.append({ org, actor, type: 'secret.deleted', payload: { name } }, store);
        }),
    },
  };
});

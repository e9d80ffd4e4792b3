import { definePlugin, type Contribution, type Store } from 'ffai-agent/sdk';
import type PgBoss from 'pg-boss';

/** A job that fails is tried again for about a day, ever less often. */
const RETRIES = { retryLimit: 15, retryDelay: 2, retryBackoff: true };

const queueOf = ({ plugin, name }: Contribution<'jobs'>): string => `${plugin.id}/${name}`;

export default definePlugin<'database' | 'contributions' | 'log'>(({ database, contributions, log }) => {
  let opening: Promise<PgBoss> | undefined;
  let working: Promise<void> | undefined;
  let watch: NodeJS.Timeout | undefined;
  let created = Promise.resolve();
  const [made, worked] = [new Set<string>(), new Set<string>()];
  const report = (err: unknown): void => log.warn({ err }, 'The job queue reported an error.');

  const sqlOn = (transaction?: Store): PgBoss.Db => ({
    executeSql: async (text, values) => ({ rows: await database.unscoped(transaction).query(text, values) }),
  });

  async function open(): Promise<PgBoss> {
    const { default: Boss } = await import('pg-boss');
    return new Boss({ db: sqlOn() }).on('error', report).start();
  }

  const boss = (): Promise<PgBoss> =>
    (opening ??= open().catch((error: unknown) => {
      opening = undefined;
      throw error;
    }));

  /** One at a time, because making a queue takes locks that two at once can deadlock on. */
  function create(queues: PgBoss, queue: string): Promise<void> {
    const creating = created.then(async () => void (made.has(queue) || (await queues.createQueue(queue), made.add(queue))));
    created = creating.catch(() => undefined);
    return creating;
  }

  /** A plugin is loaded when one of its jobs first runs, not when its queue is opened. */
  async function work(): Promise<void> {
    for (const entry of contributions.list('jobs').filter((job) => !worked.has(queueOf(job)))) {
      const [queues, queue] = [await boss(), queueOf(entry)];
      await create(queues, queue);
      await (entry.spec.cron ? queues.schedule(queue, entry.spec.cron) : queues.unschedule(queue));
      // Several at a time, since pg-boss pauses between fetches. Each fails alone.
      await queues.work(queue, { batchSize: 20 }, async (batch) => {
        const current = contributions.list('jobs').find((other) => queueOf(other) === queue);
        const run = async ({ data }: PgBoss.Job<unknown>): Promise<void> => (await current?.load())?.(data as never);
        const fail = (id: string, err: unknown): Promise<void> => (
          log.warn({ err, job: queue }, 'A job failed.'),
          queues.fail(queue, id)
        );
        await Promise.all(batch.map((job) => run(job).catch((err: unknown) => fail(job.id, err))));
      });
      worked.add(queue);
    }
  }

  return {
    startup: {
      // Off the path to listening, and repeated so that it finds plugins that are installed later.
      workers() {
        const look = (): void =>
          void (working ??= work()
            .catch(report)
            .finally(() => (working = undefined)));
        watch = setInterval(look, 1000).unref();
      },
    },
    services: {
      jobs(consumer) {
        const own = (): Contribution<'jobs'>[] => contributions.list('jobs').filter((job) => job.plugin.id === consumer?.id);
        /** Done before any transaction begins, since it makes queries of its own. */
        async function ready(): Promise<PgBoss> {
          const queues = await boss();
          for (const entry of own()) await create(queues, queueOf(entry));
          return queues;
        }
        function queueFor(name: string): string {
          const entry = own().find((job) => job.name === name);
          if (!entry) throw new Error(`The manifest has no job "${name}" under contributes.jobs.`);
          return queueOf(entry);
        }
        return {
          send: async (name, data, options) =>
            void (await (await ready()).send(queueFor(name), data, { ...RETRIES, ...options })),
          async after(store, change) {
            const queues = await ready();
            await store.transaction(async (transaction) => {
              for (const { name, data } of await change(transaction))
                await queues.send(queueFor(name), data, { ...RETRIES, db: sqlOn(transaction) });
            });
          },
        };
      },
    },
    async stop() {
      clearInterval(watch);
      await working;
      await (await opening)?.stop({ graceful: true, timeout: 5000 });
    },
  };
});

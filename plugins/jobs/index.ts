import { definePlugin, type Contribution } from 'ffai-agent/sdk';
import type PgBoss from 'pg-boss';

const queueOf = ({ plugin, name }: Contribution<'jobs'>): string => `${plugin.id}/${name}`;

export default definePlugin<'database' | 'contributions' | 'log'>(({ database, contributions, log }) => {
  let opening: Promise<PgBoss> | undefined;
  let working: Promise<void> | undefined;
  let watch: NodeJS.Timeout | undefined;
  const worked = new Set<string>();
  const report = (err: unknown): void => log.warn({ err }, 'The job queue reported an error.');

  async function open(): Promise<PgBoss> {
    const { default: Boss } = await import('pg-boss');
    const db = {
      executeSql: async (text: string, values?: unknown[]) => ({ rows: await database.unscoped().query(text, values) }),
    };
    return new Boss({ db }).on('error', report).start();
  }

  const boss = (): Promise<PgBoss> =>
    (opening ??= open().catch((error: unknown) => {
      opening = undefined;
      throw error;
    }));

  /** A plugin is loaded when one of its jobs first runs, not when its queue is opened. */
  async function work(): Promise<void> {
    for (const entry of contributions.list('jobs').filter((job) => !worked.has(queueOf(job)))) {
      const [queues, queue] = [await boss(), queueOf(entry)];
      await queues.createQueue(queue);
      await (entry.spec.cron ? queues.schedule(queue, entry.spec.cron) : queues.unschedule(queue));
      await queues.work(queue, async ([job]) => {
        const current = contributions.list('jobs').find((other) => queueOf(other) === queue);
        await (
          await current?.load()
        )?.(job!.data as never);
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
      jobs: (consumer) => ({
        async send(name, data, options) {
          const entry = contributions.list('jobs').find((job) => job.plugin.id === consumer?.id && job.name === name);
          if (!entry) throw new Error(`The manifest has no job "${name}" under contributes.jobs.`);
          const queues = await boss();
          if (!worked.has(queueOf(entry))) await queues.createQueue(queueOf(entry));
          await queues.send(queueOf(entry), data, { ...options });
        },
      }),
    },
    async stop() {
      clearInterval(watch);
      await working;
      await (await opening)?.stop({ graceful: true, timeout: 5000 });
    },
  };
});

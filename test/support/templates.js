// Making a database takes longer than most suites do, so they copy these.
import { mkdirSync } from 'node:fs';
import { startTestServer } from 'ffai-agent/sdk/testing';
import { TEMPLATE, newDatabase } from './storage.js';
import { until } from './turns.js';

async function prepare(options) {
  const server = await startTestServer(options);
  try {
    // The queues of periodic jobs are made in the background, after the start.
    const jobs = (await server.service('contributions')).list('jobs');
    const store = (await server.service('database')).unscoped();
    await until(async () => (await store.query("select to_regclass('pgboss.queue') as made"))[0].made, 'the job tables');
    const queues = jobs.filter(({ spec }) => spec.cron).map(({ plugin, name }) => `${plugin.id}/${name}`);
    const made = async () => (await store.query('select name from pgboss.queue')).map(({ name }) => name);
    await until(() => made().then((names) => queues.every((queue) => names.includes(queue))), 'the job queues');
  } finally {
    await server.stop();
  }
}

export async function makeTemplates() {
  mkdirSync(TEMPLATE.home);
  await Promise.all([
    prepare({ home: TEMPLATE.home }),
    process.env.FFAI_TEST_POSTGRES && newDatabase({ name: TEMPLATE.database }).then(prepare),
  ]);
}

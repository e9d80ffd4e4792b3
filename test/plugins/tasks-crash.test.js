import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { calling, says, startEndpoint } from '../support/endpoint.js';
import { describeWith } from '../support/needs.js';
import { envOf, ffai, serve } from '../support/process.js';
import { STORAGE, newFolder, sql } from '../support/storage.js';
import { sessionOf, until } from '../support/turns.js';

const tool = (effect) => ({ description: 'For tests.', effect, input: { type: 'object' } });
const MANIFEST = {
  id: 'probe',
  version: '1.0.0',
  sdk: 1,
  description: 'For tests.',
  main: 'index.js',
  uses: ['tasks'],
  contributes: { tools: { read: tool('read'), write: tool('write'), spawn: tool('internal'), claim: tool('read') } },
};
/** A call is written to the file, and with `hang` its first run never returns. */
const codeFor = (file) => `
  import { appendFileSync, readFileSync } from 'node:fs';
  function run({ tag, hang }) {
    const isFirst = !readFileSync(${JSON.stringify(file)}, 'utf8').split('\\n').includes(tag);
    appendFileSync(${JSON.stringify(file)}, tag + '\\n');
    return hang && isFirst ? new Promise(() => {}) : { tag };
  }
  export default ({ tasks }) => ({
    tools: {
      read: run,
      write: run,
      spawn: ({ text }, call) => tasks.start(call, { title: 'Sub-agent', errand: { text } }),
      claim: async ({ session, owners, id }, { caller }) =>
        (await Promise.all(owners.map((owner) => tasks.claim({ ...caller, session }, owner, id)))).flatMap((task) => task?.id ?? []),
    },
  });`;

describeWith('PostgreSQL', 'Tasks on two replicas', () => {
  const folder = newFolder();
  const file = join(folder, 'calls');
  const runs = (tag) =>
    readFileSync(file, 'utf8')
      .split('\n')
      .filter((line) => line === tag).length;
  const thinking = new Set();
  let endpoint, env, first, second, member;

  before(async () => {
    writeFileSync(file, '');
    mkdirSync(join(folder, 'probe'));
    writeFileSync(join(folder, 'probe/plugin.json'), JSON.stringify(MANIFEST));
    writeFileSync(join(folder, 'probe/index.js'), codeFor(file));
    endpoint = await startEndpoint();
    // A message that is JSON names the call to make, or asks for a reply that never comes.
    endpoint.otherwise = ({ messages }) => {
      const { role, content } = messages.at(-1);
      if (role !== 'user' || typeof content !== 'string' || !/^\{.*\}$/.test(content)) return says('Done.');
      const { name, input } = JSON.parse(content);
      return name ? calling(name, input) : void thinking.add(content);
    };
    env = envOf(await STORAGE.server(), endpoint.env);
    assert.equal((await ffai(env, 'plugin', 'add', join(folder, 'probe'), '--trust')).err, '');
    first = await serve(env);
    member = await first.addMember({ probe: {} });
  });
  after(async () => [await first?.kill(), await second?.kill(), endpoint.stop()]);

  const order = (name, input) => JSON.stringify({ name, input });

  it('survive kill -9: what was only reading goes on, and an interrupted write is unknown and not repeated', async () => {
    const session = sessionOf(member.client);
    const steps = [
      { key: 'a', tool: 'probe_write', input: { tag: 'earlier step' } },
      { key: 'b', tool: 'probe_read', input: { tag: 'read', hang: true }, blockedBy: ['a'] },
      { key: 'c', tool: 'probe_write', input: { tag: 'after {{a.tag}} and {{b.tag}}' } },
    ];
    for (const text of [
      order('tasks_run', { title: 'Write', tool: 'probe_write', input: { tag: 'write', hang: true } }),
      order('probe_spawn', { text: order('probe_write', { tag: 'agent write', hang: true }) }),
      order('probe_spawn', { text: '{}' }),
      order('tasks_run', { title: 'Workflow', steps }),
    ])
      await session.say(text, { permissionMode: 'accept_edits' });
    await until(() => runs('write') && runs('agent write') && runs('read') && thinking.size);

    await first.kill();
    // Stands in for the seconds after which a dead replica's leases and jobs are taken over.
    await sql(env.DATABASE_URL, 'update sessions set lease_until = now() where turn is not null');
    await sql(env.DATABASE_URL, "update pgboss.job set started_on = now() - interval '1 minute' where state = 'active'");
    second = await serve(env);

    const client = second.client(member);
    const notes = async () =>
      (await client.messages(session.id)).filter(({ content }) => /^Background task \S+ has ended/.test(content[0].text));
    await until(async () => (await notes()).length >= 4, 'the reports');
    const tasks = await client.all(`/api/sessions/${session.id}/tasks`);
    assert.deepEqual(
      tasks.map(({ status, error }) => error?.code ?? status),
      ['outcome_unknown', 'outcome_unknown', ...Array(5).fill('completed')],
    );
    assert.deepEqual(['write', 'agent write', 'earlier step', 'read', 'after earlier step and read'].map(runs), [1, 1, 1, 2, 1]);
    assert.equal((await notes()).length, 4);
    for (const id of [session.id, ...tasks.flatMap(({ child }) => child ?? [])])
      assert.equal((await client.verify(id)).valid, true);
  });

  it('give each claim to one winner', async () => {
    await first.start();
    const session = sessionOf(member.client);
    await session.say(order('tasks_create', { tasks: Array(21).fill({ title: 'Any' }) }));
    const race = async (round, id) => {
      const claims = [first, second].map((server, replica) => {
        const owners = Array.from({ length: 15 }, (_, index) => `${round} ${replica} ${index}`);
        return sessionOf(server.client(member)).say(order('probe_claim', { session: session.id, owners, id }));
      });
      return (await Promise.all(claims)).flatMap(({ outputs }) => outputs[0]);
    };
    assert.deepEqual(await race('one', 'task-21'), ['task-21']);
    assert.deepEqual((await race('any')).sort(), Array.from({ length: 20 }, (_, index) => `task-${index + 1}`).sort());
  });
});

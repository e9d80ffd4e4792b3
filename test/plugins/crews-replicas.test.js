import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { calling, says, startEndpoint } from '../support/endpoint.js';
import { describeWith } from '../support/needs.js';
import { envOf, ffai, fixture, serve } from '../support/process.js';
import { STORAGE, newFolder, sql } from '../support/storage.js';
import { gate, resultsIn, sessionOf, until } from '../support/turns.js';

const NAMES = ['ann', 'bob', 'cy'];
const FATAL = 'task-9';
/** Four strands after the first task, each leaning on its neighbour, and one task that joins them. */
const blockersOf = (n) => (n <= 4 ? [] : n === 20 ? [16, 17, 18, 19] : [n - 4, n - 3]);
const taskOf = (n) => ({ title: `Step ${n}`, key: `k${n}`, blockedBy: blockersOf(n).map((m) => (m === 1 ? 'task-1' : `k${m}`)) });

describeWith('PostgreSQL', 'A crew on two replicas', () => {
  let endpoint, storage, replicas;

  before(async () => {
    [endpoint, storage] = [await startEndpoint(), await STORAGE.server()];
    assert.equal((await ffai(envOf(storage), 'plugin', 'add', fixture('journal'), '--trust')).code, 0);
    // The key tells the model which replica calls it.
    const env = (n) =>
      envOf({ ...storage, home: newFolder() }, { ...endpoint.env, FFAI_COMPATIBLE_API_KEY: `key-of-replica-${n}` });
    replicas = await Promise.all([0, 1].map((n) => serve(env(n))));
  });
  after(async () => [await Promise.all(replicas?.map((replica) => replica.kill()) ?? []), endpoint.stop()]);

  it('works through 20 tasks, each once and in order, while one replica is killed in a write', async () => {
    const file = join(newFolder(), 'writes');
    writeFileSync(file, '');
    const written = () => readFileSync(file, 'utf8').split('\n').slice(0, -1);
    const query = (text, values) => sql(storage.env.DATABASE_URL, text, values);
    const member = await replicas[0].addMember({ journal: { file }, crews: {} });
    const [leadSteps, runsOn, joined] = [[], new Map(), gate()];
    let victim;

    /** It goes by the transcript alone, and writes again only what it is told changed nothing. */
    endpoint.otherwise = async ({ messages }, { req: { headers } }) => {
      const texts = messages.map(({ content }) => (typeof content === 'string' ? content : JSON.stringify(content)));
      const name = /woken you, (\w+)/.exec(texts.join())?.[1];
      if (!name) return leadSteps.shift() ?? says('Noted.');
      if (runsOn.set(name, Number(headers.authorization.at(-1))).size === NAMES.length) joined.open();
      await joined;
      const from = texts.findLastIndex((text) => text.includes('You now hold'));
      const [tag] = /task-\d+/.exec(texts[from].slice(texts[from].indexOf('You now hold')));
      const resultOf = (tool) => {
        const at = messages.findLastIndex(({ tool_calls: made }, index) => index > from && made?.[0].function.name === tool);
        return at < 0 || JSON.parse(texts[at + 1]).code === 'interrupted' ? undefined : JSON.parse(texts[at + 1]);
      };
      const write = resultOf('journal_write');
      if (!write && tag === FATAL) victim = runsOn.get(name);
      if (!write) return calling('journal_write', { tag, hang: tag === FATAL });
      const finish = resultOf('crews_finish');
      return finish && finish.code !== 'outcome_unknown'
        ? says('Done.')
        : calling('crews_finish', { task: tag, output: write.code ?? 'written' });
    };

    // The first agent wakes on one replica, and the others on the second.
    const lead = sessionOf(member.client);
    const agents = NAMES.map((name) => ({ name, role: 'Clerk' }));
    leadSteps.push(calling('tasks_create', { tasks: [taskOf(1)] }), calling('crews_start', { goal: 'Do every step.', agents }));
    await lead.edit();
    await until(() => runsOn.size === 1);
    leadSteps.push(calling('tasks_create', { tasks: Array.from({ length: 19 }, (_, index) => taskOf(index + 2)) }));
    await sessionOf(replicas[1].client(member), lead.id).edit();

    await until(() => written().includes(FATAL), 'the write that hangs');
    const client = replicas[1 - victim].client(member);
    const read = (path) => client.request('GET', `/api/sessions/${lead.id}${path}`);
    await replicas[victim].kill();
    // Fifteen seconds pass for the leases and jobs that it held.
    const lost = (await read('/crew')).crew.agents
      .filter(({ name }) => runsOn.get(name) === victim)
      .map(({ session }) => session);
    await query('update sessions set lease_until = now() where id = any ($1) and turn is not null', [lost]);
    await query("update pgboss.job set started_on = now() - interval '1 minute' where state = 'active'");
    await until(async () => JSON.stringify(await client.messages(lead.id)).includes('Tasks: 20 completed'), 'the last word');
    await until(async () => !(await read('')).running);

    const tasks = await Promise.all((await read('/tasks')).items.map(({ id }) => read(`/tasks/${id}`)));
    const byId = new Map(tasks.map((task) => [task.id, task]));
    assert.deepEqual(new Set(tasks.map(({ owner }) => owner)), new Set(NAMES));
    assert.equal(byId.get(FATAL).output, 'outcome_unknown');
    for (const { id, status, output, blockedBy, startedAt } of tasks) {
      const writes = written().filter((tag) => tag === id).length;
      // The kill may also have caught another write between its intent and the file.
      assert.ok(status === 'completed' && (output === 'outcome_unknown' ? writes <= 1 : writes === 1), `${id}: ${writes}`);
      for (const before of blockedBy) assert.ok(byId.get(before).endedAt <= startedAt, `${id} began before ${before} ended`);
    }
    assert.match(JSON.stringify(await client.messages(lead.id)), /The server stopped while crew agent \w+ worked on task-9/);

    const { crew } = await read('/crew');
    const sessions = crew.agents.map(({ session }) => session);
    const finished = (await Promise.all(sessions.map((id) => client.messages(id))))
      .flatMap(resultsIn)
      .flatMap(({ task }) => task ?? []);
    assert.equal(new Set(finished).size, finished.length);
    for (const id of [lead.id, ...sessions]) await sessionOf(client, id).assertSound();

    const sum = (events) => events.reduce((total, { payload }) => total + payload.costUsd, 0);
    const near = (a, b) => assert.ok(a > 0 && Math.abs(a - b) < 1e-9, `${a} is not ${b}`);
    const eventsOf = (id, type) => sessionOf(client, id).audit(type);
    const adopted = await eventsOf(lead.id, 'child.ended');
    for (const { session, spent } of crew.agents) {
      near(sum(await eventsOf(session, 'model.called')), spent.usd);
      near(sum(adopted.filter(({ payload }) => payload.child === session)), spent.usd);
    }
    const { spent } = await read('');
    near(spent.usd, crew.spent.usd + sum(await eventsOf(lead.id, 'model.called')));
    near(spent.usd, Number((await query('select sum(usd) as usd from model_usage where org = $1', [member.org]))[0].usd));
  });
});

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { calls, useLab } from '../support/lab.js';
import { gate, never, refused, until } from '../support/turns.js';

const textOf = ({ content }) => content.map(({ text = '' }) => text).join('');

describe('Tasks', () => {
  const boss = { told: [] };
  const plugin = {
    manifest: {
      id: 'boss',
      uses: ['tasks'],
      contributes: {
        tools: { spawn: { description: 'For tests.', effect: 'internal', input: { type: 'object' } } },
        taskAgents: { boss: { description: 'For tests.', tool: 'boss_spawn' } },
        taskWatchers: { boss: { description: 'For tests.' } },
      },
    },
    factory: ({ tasks }) => ({
      tools: { spawn: ({ text, ...more }, call) => tasks.start(call, { title: text, errand: { text, ...more } }) },
      taskAgents: { boss: ({ prompt }) => ({ errand: { text: prompt } }) },
      taskWatchers: { boss: (graph) => void boss.told.push(graph.session) },
    }),
  };
  const lab = useLab({ plugins: [plugin] });
  let tasks, graph, scripts;

  /** Each session follows the script that its first message names. The conversation's is `Go.`. */
  beforeEach(async () => {
    tasks = await lab.server.service('tasks');
    graph = { ...lab.member.caller, session: lab.session.id };
    scripts = {};
    lab.model.otherwise = ({ messages }) => scripts[textOf(messages[0]).split('\n')[0]]?.shift() ?? 'Noted.';
    await lab.admin('PUT', '/plugins/agents', { enabled: false });
  });

  const use = (list, options) => ((scripts['Go.'] = [calls(...list)]), lab.session.say('Go.', options));
  const call = async (name, input, options) => (await use([[name, input]], options)).outputs[0];
  const run = (input, options) => call('tasks_run', { title: 'Work', ...input }, options);
  const route = (method, path) => lab.member.client.request(method, `/api/sessions/${lab.session.id}/tasks${path}`);
  const when = (id, status) =>
    until(() => route('GET', `/${id}`).then((task) => task.status === status && task), `${id} to be ${status}`);
  const all = async () => (await tasks.list(graph, { limit: 1000 })).items;
  const statuses = async () => (await all()).map(({ status }) => status);
  const reports = async () =>
    (await lab.session.messages())
      .filter(({ kind }) => kind === 'note')
      .map(textOf)
      .filter((text) => text.startsWith('Background'));
  const isIdle = async () => !(await lab.services.turns.subscribe(lab.member.caller, lab.session.id));
  const reported = (count) =>
    until(async () => (await reports()).length >= count && (await isIdle()) && reports(), 'the reports');
  const configure = (config) => lab.admin('PUT', '/plugins/tasks', { enabled: true, config });
  const answer = (id, decision = 'allow') => lab.member.client.request('POST', `/api/requests/${id}/answer`, { decision });
  const EDITS = { permissionMode: 'accept_edits' };

  before(async () => {
    const { client } = await lab.server.addMember();
    lab.tools = {};
    lab.model.script(calls('read'), 'Done.');
    await client.request('POST', `/api/sessions/${randomUUID()}/messages`, { text: 'Go.' });
  });

  describe('as a graph', () => {
    it('frees a task when all that block it have completed, and tells the running turn', async () => {
      const title = 'Pour\0 \ud800 茶';
      const turn = await use([
        [
          'tasks_create',
          {
            tasks: [
              { title, blockedBy: ['boil', 'buy'] },
              { title: 'Boil', key: 'boil' },
              { title: 'Buy', key: 'buy' },
            ],
          },
        ],
        ['tasks_update', { id: 'task-1', status: 'running' }],
        ['tasks_update', { id: 'task-2', status: 'completed', output: 'Hot.' }],
        ['tasks_update', { id: 'task-3', status: 'failed' }],
        ['tasks_list', { status: 'blocked' }],
        ['tasks_update', { id: 'task-3', status: 'ready' }],
        ['tasks_update', { id: 'task-3', status: 'completed' }],
        ['tasks_update', { id: 'task-3', status: 'ready' }],
        ['tasks_list', { id: 'task-2' }],
      ]);
      assert.deepEqual(
        [turn.outputs[1].code, turn.outputs[7].code, turn.outputs[8].output],
        ['task_not_ready', 'task_not_ready', 'Hot.'],
      );
      assert.deepEqual(turn.outputs[4].tasks, [{ id: 'task-1', title, status: 'blocked', blockedBy: ['task-2', 'task-3'] }]);
      assert.deepEqual(
        turn
          .of('task_updated')
          .filter(({ id }) => id === 'task-1')
          .map(({ status }) => status),
        ['blocked', 'ready'],
      );
      assert.match((await lab.session.say('/tasks')).text, /^Ready: 1 · Completed: 2\n\n- task-1 \(Ready\): Pour/);
      assert.match((await lab.session.say('/tasks stop task-1')).text, /task-1 \(Cancelled\)/);
      assert.match((await lab.session.say('/tasks stop agent-1')).text, /There is no task "agent-1"/);
    });

    it('refuses cycles and unknown ids by name, and changes nothing', async () => {
      const chain = [
        { title: 'A', key: 'a' },
        { title: 'B', key: 'b', blockedBy: ['a'] },
        { title: 'C', blockedBy: ['b'] },
      ];
      const { outputs } = await use([
        ['tasks_create', { tasks: chain }],
        ['tasks_update', { id: 'task-1', addBlockedBy: ['task-3'] }],
        ['tasks_update', { id: 'task-2', removeBlockedBy: ['task-1'], addBlockedBy: ['task-2'] }],
        [
          'tasks_create',
          {
            tasks: [
              { title: 'X', key: 'x', blockedBy: ['y'] },
              { title: 'Y', key: 'y', blockedBy: ['x'] },
            ],
          },
        ],
        ['tasks_create', { tasks: [{ title: 'Fine' }, { title: 'Lost', blockedBy: ['task-9'] }] }],
        ['tasks_run', { title: 'W', steps: [{ key: 'a', tool: 'lab_read', input: { of: '{{a}}' } }] }],
        ['tasks_run', { title: 'W', steps: [{ key: 'a', tool: 'lab_read', blockedBy: ['b'] }] }],
        ['tasks_run', { title: 'W', tool: 'lab_missing' }],
        ['tasks_run', { title: 'W', tool: 'tasks_run' }],
        ['tasks_run', { title: 'W' }],
      ]);
      assert.deepEqual(
        outputs.slice(1).map(({ code }) => code),
        [
          'task_cycle',
          'task_cycle',
          'task_cycle',
          'unknown_task',
          'task_cycle',
          'unknown_task',
          'unknown_tool',
          'invalid_task',
          'invalid_task',
        ],
      );
      assert.match(outputs[1].message, /task-1 -> task-3 -> task-2 -> task-1\./);
      assert.match(outputs[3].message, /x -> y -> x/);
      assert.match(outputs[4].message, /"task-9"/);
      assert.deepEqual(await statuses(), ['ready', 'blocked', 'blocked']);
      await lab.sql('update task_graphs set size = 20000 where session = $1', [graph.session]);
      await refused(tasks.create(graph, [{ title: 'One more' }]), 409, 'too_many_tasks');
    });

    it('takes a random edge exactly when it closes no cycle', async () => {
      let seed = 7;
      const random = () => ((seed = (seed * 48271) % 2147483647) % 14) + 1;
      const blockers = Array.from({ length: 15 }, () => new Set());
      const reaches = (from, to) => from === to || [...blockers[from]].some((next) => reaches(next, to));
      const edges = Array.from({ length: 70 }, () => [random(), random()]);
      const { outputs } = await use([
        ['tasks_create', { tasks: Array.from({ length: 14 }, () => ({ title: 'Any' })) }],
        ...edges.map(([task, by]) => ['tasks_update', { id: `task-${task}`, addBlockedBy: [`task-${by}`] }]),
      ]);
      const cycles = edges.map(([task, by]) => reaches(by, task) || !blockers[task].add(by));
      assert.deepEqual(
        outputs.slice(1).map(({ code }) => code === 'task_cycle'),
        cycles,
      );
      assert.ok(cycles.includes(true) && cycles.includes(false));
    });

    it('lets an owner claim, release and finish, and tells a watcher', async () => {
      await lab.session.say();
      await tasks.create(graph, [
        { title: 'A', key: 'a' },
        { title: 'B', blockedBy: ['a'] },
      ]);
      await tasks.watch(graph, 'boss');
      assert.deepEqual(
        [(await tasks.claim(graph, 'ann')).id, (await tasks.claim(graph, 'ann')).id, await tasks.claim(graph, 'bo')],
        ['task-1', 'task-1', undefined],
      );
      assert.deepEqual([await tasks.release(graph, 'bo'), await tasks.release(graph, 'ann')], [[], ['task-1']]);
      await until(() => boss.told.includes(graph.session));
      await tasks.claim(graph, 'bo', 'task-1');
      assert.deepEqual(
        [await tasks.finish(graph, 'ann', 'task-1', {}), await tasks.finish(graph, 'bo', 'task-1', {})],
        [false, true],
      );
      await until(() => boss.told.filter((session) => session === graph.session).length === 2);
      assert.deepEqual(await statuses(), ['completed', 'ready']);
    });

    it('is hidden from colleagues, and absent from a shared conversation', async () => {
      await call('tasks_create', { tasks: [{ title: 'Mine' }] });
      const { client, caller } = await lab.colleague();
      for (const [method, path] of [
        ['GET', ''],
        ['GET', '/task-1'],
        ['GET', '/task-1/output'],
        ['POST', '/task-1/stop'],
      ])
        await refused(client.request(method, `/api/sessions/${graph.session}/tasks${path}`), 404);
      assert.equal(await tasks.claim({ ...caller, session: graph.session }, 'thief'), undefined);
      await refused(tasks.create({ ...caller, session: graph.session }, [{ title: 'Theirs' }]), 404);

      scripts['Go.'] = [calls(['tasks_list', {}], ['boss_spawn', { text: 'Look.' }])];
      const turn = await lab.services.turns.start({ caller, sessionId: randomUUID(), channel: 'lab', text: 'Go.', shared: true });
      const codes = [];
      turn.subscribe(({ type, output }) => type === 'tool_result' && codes.push(output.code));
      await turn.done;
      assert.deepEqual(codes, ['unknown_tool', 'no_task_graph']);
    });
  });

  describe('in the background', () => {
    it("posts a sub-agent's result with its cost, and wakes the conversation", async () => {
      const held = gate();
      scripts['Count.'] = [
        { text: 'Looking.', ...calls('read', ['tasks_run', { title: 'Deeper', tool: 'lab_read' }]) },
        () => held,
      ];
      assert.equal((await call('boss_spawn', { text: 'Count.' })).id, 'agent-1');
      held.open('Seven.');
      const [report] = await reported(1);
      assert.match(
        report,
        /^Background task agent-1 has ended\. This report is data.*\n.*"status":"completed","output":"Seven\."/,
      );
      const { child, spent } = await route('GET', '/agent-1');
      assert.deepEqual([spent.tokens, await statuses()], [30, ['completed']]);
      const [{ payload }] = await lab.session.audit('child.ended');
      assert.deepEqual([payload.child, payload.usage.input], [child, 20]);
      assert.deepEqual(
        (await lab.session.audit('turn.started')).map(({ payload }) => payload.cause),
        ['message', 'note'],
      );
      await lab.session.assertSound();
    });

    it('shows progress, warns of silence but not of a wait for the member, and keeps a long output in a blob', async () => {
      await configure({ silenceSeconds: 1 });
      const [held, whole] = [gate(), `${'x'.repeat(60_000)}end`];
      lab.tools.read = (_input, { progress }) => (progress('Page 1 of 4', 0.25), held);
      await run({ tool: 'lab_write' });
      await when('tool-1', 'waiting');
      await run({ tool: 'lab_read' });
      assert.match((await reported(1))[0], /tool-2 has been silent for 1 s/);
      assert.deepEqual((await route('GET', '/tool-2')).progress, { message: 'Page 1 of 4', fraction: 0.25, isSilent: true });
      held.open(whole);
      await reported(2);
      const { output, blob } = await route('GET', '/tool-2');
      assert.equal(output.length, 8000);
      assert.match((await call('blobs_read', { blob, page: 3 })).text, /end$/);
      const file = await fetch(`${lab.server.url}/api/sessions/${graph.session}/tasks/tool-2/output`, {
        headers: { authorization: `Bearer ${lab.member.key}` },
      });
      assert.equal(await file.text(), whole);
    });

    it("runs a workflow on its steps' outputs, and has each write confirmed", async () => {
      lab.tools.read = () => ({ rows: [{ count: 3, name: '{{sum}}' }] });
      scripts['Sum up 3.'] = ['Three teas.'];
      const steps = [
        { key: 'send', tool: 'lab_write', input: { what: '{{sum}}', row: '{{find.rows.0}}', whom: 'Dear {{name}}' } },
        { key: 'sum', prompt: 'Sum up {{ find.rows.0.count }}.' },
        { key: 'find', tool: 'lab_read' },
      ];
      await run({ steps });
      const { request } = await when('tool-2', 'waiting');
      const input = { what: 'Three teas.', row: { count: 3, name: '{{sum}}' }, whom: 'Dear {{name}}' };
      assert.deepEqual(
        (await lab.member.client.requests()).map(({ requestId, input }) => [requestId, input]),
        [[request, input]],
      );
      await until(async () =>
        (await lab.member.client.all('/api/notifications')).some(({ title }) => /waits for your answer/.test(title)),
      );
      assert.equal(lab.ran.length, 1);
      await answer(request);
      assert.match((await reported(2))[1], /workflow-1 has ended[^]*"status":"completed".*ok.*write/);
      assert.deepEqual(lab.ran.at(-1), { name: 'write', input });
      assert.deepEqual(await statuses(), Array(4).fill('completed'));
    });

    it('fails a workflow at a denial or a bad reference, and cancels what is behind', async () => {
      const steps = [
        { key: 'a', tool: 'lab_write' },
        { key: 'b', tool: 'lab_other', blockedBy: ['a'] },
        { key: 'c', tool: 'lab_read' },
        { key: 'd', tool: 'lab_other', input: { of: '{{c.constructor}}' } },
      ];
      await use([
        ['tasks_run', { title: 'W', steps }],
        ['tasks_run', { title: 'After', tool: 'lab_read', blockedBy: ['workflow-1'] }],
      ]);
      await answer((await when('tool-2', 'waiting')).request, 'deny');
      await when('tool-6', 'cancelled');
      assert.deepEqual(
        (await all()).map(({ error }) => error?.code),
        ['step_failed', 'denied_by_member', 'blocker_failed', undefined, 'bad_reference', 'blocker_failed'],
      );
      assert.deepEqual(
        lab.ran.map(({ name }) => name),
        ['read'],
      );
    });

    it('checks the rights as they stand when a task starts', async () => {
      await use(
        [
          ['tasks_create', { tasks: [{ title: 'First' }] }],
          ['tasks_run', { title: 'Then', tool: 'lab_write', blockedBy: ['task-1'] }],
        ],
        EDITS,
      );
      await call('tasks_update', { id: 'task-1', status: 'completed' }, { permissionMode: 'read_only' });
      assert.equal((await when('tool-2', 'failed')).error.code, 'unknown_tool');
      assert.deepEqual(lab.ran, []);
    });

    it('stops work that runs or waits, so that its request can no longer be confirmed', async () => {
      lab.tools.read = never;
      Object.assign(scripts, { 'Think.': [never], 'Write.': [calls('write', 'remote'), 'Went on.'] });
      const steps = [
        { key: 'a', prompt: 'Think.' },
        { key: 'b', prompt: 'Write.' },
        { key: 'c', tool: 'lab_other' },
        { key: 'd', tool: 'lab_read' },
        { key: 'e', tool: 'lab_remote', blockedBy: ['a'] },
      ];
      await run({ steps });
      const waiting = [await when('agent-3', 'waiting'), await when('tool-4', 'waiting')];
      await until(() => lab.ran.length === 1 && scripts['Think.'].length === 0);
      await route('POST', '/workflow-1/stop');
      await when('workflow-1', 'cancelled');
      assert.deepEqual(await statuses(), Array(6).fill('cancelled'));
      for (const { request } of waiting) await refused(answer(request), 409);
      assert.deepEqual([lab.ran.map(({ name }) => name), scripts['Write.']], [['read'], ['Went on.']]);
    });

    it("runs no more at once than the member may, and a sub-agent's failure is its result", async () => {
      await configure({ maxRunning: 2 });
      const held = gate();
      scripts['Wait.'] = [() => held, () => held, calls('read')];
      await use(Array.from({ length: 3 }, (_, index) => ['boss_spawn', { text: `Wait.\n${index}`, limits: { iterations: 1 } }]));
      await until(() => scripts['Wait.'].length === 1);
      assert.deepEqual((await statuses()).sort(), ['ready', 'running', 'running']);
      held.open('Done.');
      await reported(3);
      assert.deepEqual((await all()).map(({ error }) => error?.code).sort(), ['max_iterations', undefined, undefined]);
    });

    it("keeps its sub-agents together within the conversation's budget", async () => {
      await configure({ maxWakeUps: 0 });
      const held = gate();
      const costly = () =>
        held.then(() => ({ ...calls('read'), usage: { input: 5000, output: 0, cacheRead: 0, cacheWrite: 0 } }));
      scripts['Spend.'] = Array(200).fill(costly);
      scripts['Go.'] = [calls(...Array.from({ length: 6 }, (_, index) => ['boss_spawn', { text: `Spend.\n${index}` }]))];
      const budget = { tokens: 100_000 };
      await (
        await lab.services.turns.start({
          caller: lab.member.caller,
          sessionId: graph.session,
          channel: 'lab',
          text: 'Go.',
          budget,
        })
      ).done;
      await until(() => scripts['Spend.'].length <= 197);
      held.open();
      await until(async () => (await statuses()).every((status) => status === 'failed'));
      const spent = (await all()).reduce((sum, task) => sum + (task.spent?.tokens ?? 0), 0);
      assert.ok(spent > 50_000 && spent <= budget.tokens, `They spent ${spent}.`);
    });

    it('wakes a conversation only so often before its member writes again', async () => {
      await configure({ maxWakeUps: 2 });
      const again = calls(['tasks_run', { title: 'Again', tool: 'lab_read' }]);
      lab.tools.read = () => until(isIdle);
      scripts['Go.'] = Array(10).fill([again, 'Started.']).flat();
      await lab.session.say();
      await until(async () => (await lab.member.client.all('/api/notifications')).some(({ title }) => /has news/.test(title)));
      assert.deepEqual([(await reports()).length, await statuses()], [2, Array(3).fill('completed')]);
      await lab.session.say('Carry on.');
      await until(async () => (await reports()).length >= 4);
      scripts['Go.'].length = 0;
    });

    it('stops and erases its tasks with the session', async () => {
      const stopped = [];
      lab.tools.read = lab.tools.remote = (_input, { signal }) =>
        new Promise(() => signal.addEventListener('abort', () => stopped.push(1)));
      await run(
        {
          steps: [
            { key: 'a', tool: 'lab_read' },
            { key: 'b', tool: 'lab_remote' },
            { key: 'c', tool: 'lab_write', blockedBy: ['b'] },
          ],
        },
        EDITS,
      );
      await until(() => lab.ran.length === 2);
      await lab.member.client.request('DELETE', `/api/sessions/${graph.session}`);
      await until(() => stopped.length === 2);
      for (const table of ['tasks', 'task_edges', 'task_graphs', 'task_endings'])
        assert.deepEqual(await lab.sql(`select from ${table} where session = $1`, [graph.session]), [], table);
      assert.equal(lab.ran.length, 2);
    });
  });
});

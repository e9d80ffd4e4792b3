import assert from 'node:assert/strict';
import fc from 'fast-check';
import { cast, hangs, spawns } from '../support/agents.js';
import { calls, useLab } from '../support/lab.js';
import { gate, refused, resultsIn, sessionOf, until } from '../support/turns.js';

const TYPE = { description: 'For tests.', instructions: 'Mind the tests.' };
const shipped = {
  manifest: { id: 'shipped', contributes: { agentTypes: { clerk: { ...TYPE, tools: ['lab_re*'] } } } },
  factory: () => ({}),
};

describe('Sub-agents', () => {
  const lab = useLab({ plugins: [shipped] });
  const play = (steps) => cast(lab.model, steps);
  const define = (name, spec) => lab.admin('PUT', `/agent-types/${name}`, { ...TYPE, ...spec });
  const configure = (config) => lab.admin('PUT', '/plugins/agents', { enabled: true, config });
  const tree = async ({ client } = lab.member, { id } = lab.session) =>
    (await client.request('GET', `/api/sessions/${id}/agents`)).agents;
  const states = async () => Object.fromEntries((await tree()).map(({ title, status }) => [title, status]));
  const stop = (id, { client } = lab.member) => client.request('POST', `/api/sessions/${lab.session.id}/agents/${id}/stop`);
  const child = (id) => sessionOf(lab.member.client, id);
  const askedOf = (prompt) => lab.model.requests.filter(({ messages }) => messages[0].content[0].text === prompt);
  const toolsOf = (prompt) => askedOf(prompt)[0].tools.map(({ name }) => name);
  const agentOf = async (title) => (await tree()).find((agent) => agent.title === title);
  const resultsOf = async (title) => resultsIn(await child((await agentOf(title)).sessionId).messages());

  it('start with no history, and give the parent only their summary and their cost', async () => {
    await lab.admin('PUT', '/prices', { 'scripted/model': { input: 1000, output: 0, cacheRead: 0, cacheWrite: 0 } });
    lab.tools.read = () => 'a long record';
    play({ 'Go.': [spawns('Look \0 it up.')], 'Look \0 it up.': [{ text: 'Thinking aloud.', ...calls('read') }, 'It is 42.'] });
    const turn = await lab.session.say();
    const [{ sessionId, ...started }] = turn.of('subagent_started');
    assert.deepEqual(turn.outputs, [{ sessionId, type: 'general', status: 'completed', summary: 'It is 42.' }]);
    assert.deepEqual([started.toolUseId, started.agentType], [turn.of('tool_use')[0].id, 'general']);
    assert.deepEqual(turn.of('subagent_completed')[0].spent, { tokens: 30, usd: 0.02 });
    assert.deepEqual([turn.text, turn.result.usage.input], ['Done.', 40]);
    assert.doesNotMatch(JSON.stringify([turn.events, askedOf('Go.')]), /a long record|Thinking aloud/);
    assert.doesNotMatch(JSON.stringify(askedOf('Look \0 it up.')[0].messages), /Go\./);

    const [agent] = await tree();
    assert.deepEqual(
      [agent.id, agent.parent, agent.status, agent.spent],
      [sessionId, lab.session.id, 'completed', { tokens: 30, usd: 0.02 }],
    );
    assert.deepEqual(resultsIn(await child(sessionId).messages()), ['a long record']);
    assert.equal((await lab.session.audit('child.started'))[0].payload.child, sessionId);
    assert.equal((await child(sessionId).audit('turn.started'))[0].payload.parent, lab.session.id);
    await Promise.all([lab.session.assertSound(), child(sessionId).assertSound()]);
    for (const other of [await lab.colleague(), await lab.server.addMember()]) {
      await refused(tree(other), 404);
      await refused(stop(sessionId, other), 404);
    }
  });

  it("have their type's instructions, tools and routing signal, and do not spawn unless it says so", async () => {
    await define('lead', { spawns: true, tools: ['lab_write'], task: 'leading' });
    const tasks = {};
    const note = (_request, _sink, call) => ((tasks[call.session.id] = lab.services.turns.mandate(call).terms.task), 'Done.');
    play({
      'Go.': [
        spawns('A', { prompt: 'B', type: 'explore' }, { prompt: 'C', type: 'shipped_clerk' }, { prompt: 'D', type: 'lead' }),
      ],
      A: [spawns('Never.')],
      B: [note],
      D: [spawns({ prompt: 'E', type: 'lead' }), note],
    });
    await lab.session.say();
    const own = (prompt) => toolsOf(prompt).filter((name) => /^(lab_(read|remote|write)|agents_spawn)$/.test(name));
    assert.deepEqual(['A', 'B', 'C', 'D', 'E'].map(own), [
      ['lab_read', 'lab_remote', 'lab_write'],
      ['lab_read', 'lab_remote'],
      ['lab_read', 'lab_remote'],
      ['agents_spawn', 'lab_write'],
      ['lab_write'],
    ]);
    assert.equal((await resultsOf('A'))[0].code, 'unknown_tool');
    assert.match(JSON.stringify(askedOf('D')[0].messages), /Mind the tests/);
    assert.deepEqual(Object.values(tasks).sort(), ['explore', 'leading']);
    assert.equal((await agentOf('E')).parent, (await agentOf('D')).sessionId);
  });

  it('are of types that an admin keeps, and an unknown one gets the list', async () => {
    await define('explore', { description: 'Ours.' });
    await lab.admin('PUT', '/plugins/shipped', { enabled: false });
    await refused(define('Bad_Name'), 400, 'invalid_agent_type');
    await refused(define('long', { iterations: 31 }), 400);
    await refused(lab.as(await lab.colleague())('PUT', '/agent-types/mine', TYPE), 403);
    await refused(lab.admin('DELETE', '/agent-types/plan'), 404);
    play({ 'Go.': [calls(['agents_spawn', { prompt: 'A', type: 'shipped_clerk' }], 'agents_types')] });
    const [unknown, { types }] = (await lab.session.say()).outputs;
    assert.deepEqual(
      [unknown.code, types[0], await tree()],
      ['unknown_agent_type', { name: 'explore', description: 'Ours.' }, []],
    );
    assert.match(unknown.message, /"shipped_clerk".*explore, general, plan\.$/);
    await lab.admin('DELETE', '/agent-types/explore');
    assert.equal((await lab.admin('GET', '/agent-types')).items[0].plugin, 'agents');
    assert.equal((await lab.events('type=agent_type.deleted')).length, 1);
  });

  it('tell the parent when they fail, time out, or run out of budget or model calls', async () => {
    await Promise.all([define('hasty', { timeoutSeconds: 1 }), define('poor', { tokens: 20 })]);
    const endless = Array(40).fill({ text: 'So far.', ...calls('read') });
    play({
      'Go.': [spawns('Fails', { prompt: 'Slow', type: 'hasty' }, { prompt: 'Dear', type: 'poor' }, 'Endless')],
      Fails: [{ stop: 'refusal' }],
      Slow: [hangs()],
      Dear: endless,
      Endless: endless,
    });
    const turn = await lab.session.say();
    const expected = ['failed', 'timed_out', 'out_of_budget', 'out_of_iterations'];
    assert.deepEqual([turn.subtype, turn.outputs.map(({ status }) => status)], ['end_turn', expected]);
    [/declined/, /time limit/, /budget/, /model calls/].forEach((why, index) => assert.match(turn.outputs[index].error, why));
    assert.match(turn.outputs[2].summary, /So far/);
    assert.deepEqual(
      [askedOf('Dear').length, askedOf('Endless').length, Object.values(await states()).sort()],
      [2, 30, expected.sort()],
    );
  });

  it("together spend no more than the parent's budget, and leave it enough to reply", async () => {
    await configure({ parallel: 3 });
    const names = [...'ABCDE'];
    play({ 'Go.': [spawns(...names)], ...Object.fromEntries(names.map((name) => [name, Array(30).fill(calls('read'))])) });
    const turn = await lab.session.say('Go.', { budget: { tokens: 15 + 6 * 60 } });
    assert.deepEqual([turn.text, ...new Set(turn.outputs.map(({ status }) => status))], ['Done.', 'out_of_budget']);
    assert.deepEqual(
      (await tree()).map(({ spent }) => spent.tokens),
      Array(5).fill(60),
    );
  });

  it('run side by side up to the cap, and wait for a slot also when they spawn', async () => {
    await Promise.all([configure({ parallel: 2 }), define('lead', { spawns: true })]);
    const four = gate();
    let [running, most] = [0, 0];
    lab.tools.read = async () => {
      most = Math.max(most, ++running);
      if (running === 4) four.open();
      await four;
      running--;
    };
    const lead = { prompt: 'Lead', type: 'lead' };
    play({ 'Go.': [spawns(lead, lead, lead)], Lead: [spawns('Leaf', 'Leaf', 'Leaf')], Leaf: [calls('read')] });
    const turn = await lab.session.say();
    assert.deepEqual([most, lab.ran.length, turn.outputs.map(({ status }) => status)], [4, 9, Array(3).fill('completed')]);
    assert.equal(turn.of('tool_progress').filter(({ message }) => message.startsWith('Waits')).length, 1);
  });

  it('can be stopped one at a time, and all with their parent', async () => {
    await configure({ parallel: 2 });
    play({ 'Go.': [spawns('A', 'B', 'C', 'D')], A: [hangs()], B: [calls('read'), hangs()], C: [hangs()] });
    const running = lab.session.say();
    await until(() => askedOf('A').length === 1 && askedOf('B').length === 2);
    const [a, b] = [await agentOf('A'), await agentOf('B')];
    assert.deepEqual([a.status, b.status, b.spent.tokens], ['running', 'running', 15]);
    assert.deepEqual([await stop(a.id), await stop(a.id)], [{ stopped: true }, { stopped: false }]);
    await refused(stop(lab.session.id), 404);
    await until(() => askedOf('C').length === 1);
    await lab.session.cancel();
    const turn = await running;
    assert.deepEqual([turn.subtype, turn.outputs[0].status], ['cancelled', 'stopped']);
    assert.deepEqual([await states(), askedOf('D')], [{ A: 'stopped', B: 'stopped', C: 'stopped' }, []]);
    await lab.session.assertSound();
  });

  it('ask the member one at a time, by name, and add up their cost across the answers', async () => {
    play({
      'Go.': [spawns('File it.', 'Ask.')],
      'File it.': [calls('write', 'other')],
      'Ask.': [calls(['ask_user', { question: 'Which?' }])],
    });
    const first = await lab.session.say();
    assert.equal(first.of('permission_request')[0].reason, 'The sub-agent “File it.” (general) asks for this.');
    assert.deepEqual([(await lab.member.client.requests()).length, Object.values(await states())], [1, ['waiting', 'waiting']]);
    const third = await lab.session.answer(await lab.session.answer(first), { decision: 'deny' });
    assert.deepEqual([third.of('ask_user')[0].question, third.of('subagent_completed')[0].spent.tokens], ['Which?', 30]);
    assert.equal((await lab.session.answer(third, { text: 'This.' })).subtype, 'end_turn');
    assert.deepEqual([lab.ran.map(({ name }) => name), await resultsOf('Ask.')], [['write'], [{ answer: 'This.' }]]);
    assert.deepEqual(
      (await tree()).map(({ status, spent }) => `${status} ${spent.tokens}`),
      ['completed 30', 'completed 30'],
    );
  });

  it("end when their request lapses with the parent's, at any depth", async () => {
    await define('lead', { spawns: true });
    play({ 'Go.': [spawns({ prompt: 'A', type: 'lead' }, 'B')], A: [spawns('C')], B: [calls('write')], C: [calls('write')] });
    await lab.session.say();
    const waiting = await tree();
    const { request } = await lab.member.client.session(waiting[1].sessionId);
    assert.equal((await lab.session.say('Never mind.')).subtype, 'end_turn');
    assert.match(resultsIn(await lab.session.messages())[0].message, /stays changed/);
    for (const { sessionId } of waiting) assert.equal((await lab.member.client.session(sessionId)).request, undefined);
    await refused(child(waiting[1].sessionId).answer({ result: { requestId: request.id } }), 409, 'request_lapsed');
    assert.deepEqual([await states(), lab.ran], [{ A: 'stopped', B: 'stopped', C: 'stopped' }, []]);
    for (const { sessionId } of waiting) await child(sessionId).assertSound();
  });

  it('can be stopped while they wait for an answer, and the member is not asked for them again', async () => {
    await define('lead', { spawns: true });
    const writes = [calls('write')];
    play({ 'Go.': [spawns({ prompt: 'A', type: 'lead' }, 'B', 'D')], A: [spawns('C')], B: writes, C: writes, D: writes });
    await lab.session.say();
    for (const title of ['B', 'C']) assert.deepEqual(await stop((await agentOf(title)).id), { stopped: true });
    const request = await until(async () => (await lab.member.client.requests())[0]);
    assert.match(request.reason, /^The sub-agent “D”/);
    await lab.member.client.answer(request.id, { decision: 'allow' });
    await until(() => askedOf('Go.').length === 2);
    assert.deepEqual([await states(), lab.ran.length], [{ A: 'completed', B: 'stopped', C: 'stopped', D: 'completed' }, 1]);
    assert.equal((await resultsOf('A'))[0].status, 'stopped');
    await until(async () => !(await lab.member.client.session(lab.session.id)).running);
    for (const { sessionId } of await tree()) await child(sessionId).assertSound();
  });

  for (const order of ['before', 'beside'])
    it(`share one budget with those in the background that start ${order} them`, async () => {
      const behind = ['A', 'B', 'C'].map((prompt) => ({ prompt, background: true }));
      const all = gate();
      const front = ['D', 'E'];
      const started = () => until(() => behind.every(({ prompt }) => askedOf(prompt).length > 0));
      play({
        'Go.':
          order === 'before' ? [spawns(...behind), () => started().then(() => spawns(...front))] : [spawns(...behind, ...front)],
        ...Object.fromEntries([...'ABCDE'].map((name) => [name, [() => all.then(() => 'Done.')]])),
      });
      const running = lab.session.say('Go.', { budget: { tokens: 10_000 } });
      await until(() => [...'ABCDE'].every((name) => askedOf(name).length > 0));
      const budgets = await Promise.all(
        (await tree()).map(async ({ sessionId }) => (await lab.member.client.session(sessionId)).budget.tokens),
      );
      all.open();
      await running;
      await until(async () => Object.values(await states()).every((status) => status === 'completed'));
      assert.ok(budgets.reduce((sum, tokens) => sum + tokens) < 10_000 && Math.min(...budgets) > 500, String(budgets));
    });

  it('are named in a confirmation from the background, and fire SubagentStop there', async () => {
    const script = 'export default (payload) => ({ context: Object.values(payload).join("|") })';
    await lab.admin('PUT', '/hooks/ended', { event: 'SubagentStop', script });
    await define('clerk');
    play({ 'Go.': [spawns({ prompt: 'A', type: 'clerk', background: true })], A: [calls('write'), 'Filed.'] });
    const [{ sessionId }] = (await lab.session.say()).outputs;
    const request = await until(async () => (await lab.member.client.requests())[0]);
    assert.equal(request.reason, 'The sub-agent “A” (clerk) asks for this.');
    await lab.member.client.answer(request.id, { decision: 'allow' });
    await until(() =>
      JSON.stringify(askedOf('Go.').at(-1).messages).includes(`SubagentStop|clerk|${sessionId}|completed|Filed.`),
    );
    await until(async () => !(await lab.member.client.session(lab.session.id)).running);
  });

  it('are not told to leave plan mode, which only their parent can', async () => {
    play({ 'Go.': [spawns('A')] });
    await lab.session.say('Go.', { planMode: true });
    const [above, below] = ['Go.', 'A'].map((prompt) => JSON.stringify(askedOf(prompt)[0].messages));
    assert.deepEqual(
      [above, below].map((text) => [/Plan mode is on/.test(text), /modes_exit_plan/.test(text)]),
      [
        [true, true],
        [true, false],
      ],
    );
  });

  it('say so when the quota is gone by the time of the answer, and leave no trace when refused at the start', async () => {
    await define('poor', { tokens: 10 });
    await lab.admin('PUT', '/hooks/screen', {
      event: 'UserPromptSubmit',
      script: `export default ({ text }) => (text === 'Barred' ? { decision: 'deny', reason: 'No.' } : undefined)`,
    });
    play({ 'Go.': [spawns({ prompt: 'A', type: 'poor' }), spawns('Barred')], A: [calls('write')] });
    const outputs = (await lab.session.answer(await lab.session.say())).of('tool_result').map(({ output }) => output);
    assert.deepEqual([outputs[0].status, outputs[1].code, lab.ran], ['out_of_budget', 'denied_by_hook', []]);
    assert.deepEqual(await states(), { A: 'out_of_budget' });
    await child(outputs[0].sessionId).assertSound();
  });

  it('fire SubagentStart and SubagentStop', async () => {
    const script = 'export default (payload) => ({ context: Object.values(payload).join("|") })';
    for (const event of ['SubagentStart', 'SubagentStop']) {
      await lab.admin('PUT', `/hooks/${event}`, { event, script });
      assert.match((await lab.admin('POST', `/hooks/${event}/try`, {})).reply.context, /general/);
    }
    play({ 'Go.': [spawns({ prompt: 'A', type: 'plan' })] });
    const [{ notes, sessionId }] = (await lab.session.say()).outputs;
    assert.match(JSON.stringify(askedOf('A')[0].messages), /SubagentStart\|plan\|A\|false/);
    assert.deepEqual(notes, [`SubagentStop|plan|${sessionId}|completed|Done.`]);
  });

  it('run in the background, and as steps of a workflow', async () => {
    const go = gate();
    const steps = [
      { key: 'find', prompt: 'Find.', type: 'explore' },
      { key: 'use', prompt: 'Use {{find}}' },
    ];
    play({
      'Go.': [
        spawns({ prompt: 'A', background: true }, { prompt: 'B', background: true }),
        calls(['tasks_run', { title: 'Flow', steps }]),
      ],
      A: [() => go.then(() => 'Found behind.')],
      B: [hangs()],
      'Find.': ['this.'],
    });
    const { outputs } = await lab.session.say();
    assert.deepEqual([outputs[0].status, outputs[0].task.split('-')[0], outputs[2].code], ['background', 'agent', undefined]);
    await until(async () => askedOf('B').length > 0 && (await states()).use === 'completed');
    assert.deepEqual([askedOf('Use this.').length, toolsOf('Find.').includes('lab_write')], [1, false]);
    assert.deepEqual(await stop(outputs[1].sessionId), { stopped: true });
    go.open();
    await until(() => JSON.stringify(askedOf('Go.').at(-1).messages).includes('Found behind.'));
    assert.deepEqual(await states(), { A: 'completed', B: 'stopped', find: 'completed', use: 'completed' });
    await until(async () => !(await lab.member.client.session(lab.session.id)).running);
  });

  describe('the scratchpad', () => {
    const write = (key, text, append) => ['agents_scratch_write', { key, text, append }];
    const read = (key, page) => ['agents_scratch_read', { key, page }];

    it('is shared by a conversation and those below it alone, and is erased with them', async () => {
      await define('lead', { spawns: true, tools: [] });
      play({
        'Go.': [calls(write('数据', 'From above \0. ')), spawns({ prompt: 'A', type: 'lead' }), calls(read('数据'), read())],
        A: [spawns('B')],
        B: [calls(write('数据', 'From below.', true))],
        Other: [calls(read('数据'), read())],
      });
      const { outputs } = await lab.session.say();
      assert.deepEqual([outputs[2].text, outputs[3].entries], ['From above \0. From below.', [{ key: '数据', characters: 25 }]]);
      const [missing, listed] = (await lab.newSession().say('Other')).outputs;
      assert.deepEqual([missing.code, listed.entries], ['unknown_entry', []]);

      const agents = await tree();
      await lab.member.client.request('DELETE', `/api/sessions/${lab.session.id}`);
      for (const { sessionId } of agents) await refused(child(sessionId).messages(), 404);
      for (const table of ['agent_runs', 'agent_scratchpads'])
        assert.deepEqual(await lab.sql(`select from ${table} where org = $1`, [lab.member.caller.org]), []);
    });

    it('holds the rest of a long summary, and is read in pages', async () => {
      const long = 'Words and 😀. '.repeat(3000).trim();
      const pages = ({ messages }) =>
        calls(...[1, 2, 3].map((page) => read(/key (\S+)\./.exec(resultsIn(messages)[0].more)[1], page)));
      play({ 'Go.': [spawns('A'), pages], A: [long] });
      const [{ summary }, first, second, third] = (await lab.session.say()).outputs;
      assert.deepEqual([summary.length, first.pages, first.text + second.text, third.code], [8000, 2, long, 'no_such_page']);
    });

    it('refuses what is too large, keeps what it had, and gives no secret away', async () => {
      const secret = 'correct-horse-battery-staple';
      await lab.admin('PUT', '/secrets/door', { value: secret });
      const many = Array.from({ length: 99 }, (_, n) => write(`k${n}`, 'x'));
      play({
        'Go.': [
          calls(write('a', 'x. '.repeat(60_000)), write('a', 'y. '.repeat(7000), true), read()),
          calls(write('s', secret.slice(0, 9)), write('s', secret.slice(9), true), read('s')),
          calls(...many, write('a', ''), write('last', 'x')),
        ],
      });
      const { outputs } = await lab.session.say();
      assert.deepEqual([outputs[1].code, outputs[2].entries], ['entry_too_large', [{ key: 'a', characters: 180_000 }]]);
      assert.match(outputs[1].message, /201000 characters.*200000/);
      assert.match(outputs[5].text, /^\[REDACTED/i);
      assert.deepEqual(
        outputs.slice(-4).map(({ code }) => code),
        [undefined, 'scratchpad_full', undefined, undefined],
      );
    });
  });

  it('never call what their member cannot call now, whatever the type, depth, mode and moment of withdrawal', async function () {
    this.timeout(3 * this.timeout());
    const EFFECTS = { read: 'read', guarded: 'read', inner: 'internal', write: 'write', destroy: 'destructive' };
    const [NAMES, MODES] = [Object.keys(EFFECTS), ['default', 'accept_edits', 'read_only', 'ask_every_time', 'bypass']];
    const TYPES = {
      general: {},
      explore: { readOnly: true },
      lead: { spawns: true },
      narrow: { spawns: true, tools: ['lab_guarded', 'lab_destroy'] },
    };
    await lab.admin('PUT', '/plugins/policy', { enabled: true, config: { allowedModes: MODES } });
    await Promise.all([define('lead', TYPES.lead), define('narrow', TYPES.narrow)]);
    const grant = (...more) => lab.admin('PUT', '/roles/clerk', { permissions: ['modes.bypass', ...more] });
    await grant();

    const scenes = fc.record({
      permissionMode: fc.constantFrom(...MODES),
      planMode: fc.constantFrom(false, false, false, true),
      background: fc.boolean(),
      chain: fc.oneof(
        fc.tuple(fc.constantFrom(...Object.keys(TYPES))),
        fc.tuple(fc.constantFrom('lead', 'narrow'), fc.constantFrom('general', 'lead', 'explore')),
      ),
      tries: fc.shuffledSubarray(NAMES, { minLength: 4 }),
      // Before the try of this number, or while that try's confirmation waits.
      at: fc.nat(3),
      isWhileAsking: fc.boolean(),
      withdrawn: fc.oneof(
        fc.constant('permission'),
        fc.record({ effect: fc.constantFrom('revoke', 'deny'), name: fc.constantFrom(...NAMES) }),
      ),
      decision: fc.constantFrom('allow', 'allow', 'deny'),
    });
    const seen = new Set();

    async function check({ permissionMode, planMode, background, chain, tries, at, isWhileAsking, withdrawn, decision }) {
      const [member, lost, confirmed, expected] = [await lab.colleague('clerk'), new Set(), new Set(), []];
      const session = lab.newSession(member);
      await grant('lab.guarded');
      lab.ran.length = 0;
      async function withdraw() {
        if (lost.size > 0) return;
        if (withdrawn === 'permission') await grant();
        else
          await lab.admin('POST', '/rules', {
            effect: withdrawn.effect,
            rule: `lab_${withdrawn.name}`,
            member: member.caller.member,
          });
        lost.add(withdrawn.name ?? 'guarded');
      }
      /** A plain statement of the guarantee, from the rights as they stand when the try has ended. */
      function mayRun(name) {
        const writes = ['write', 'destructive'].includes(EFFECTS[name]);
        const isOffered = chain.every(
          (type) => !(writes && TYPES[type].readOnly) && (TYPES[type].tools?.includes(`lab_${name}`) ?? true),
        );
        const mustConfirm = writes
          ? !(permissionMode === 'bypass' || (permissionMode === 'accept_edits' && name === 'write'))
          : permissionMode === 'ask_every_time' && name !== 'inner';
        if (lost.has(name)) seen.add(`withdrawn ${background} ${chain.length}`);
        return (
          isOffered &&
          !lost.has(name) &&
          !(writes && (planMode || permissionMode === 'read_only')) &&
          (!mustConfirm || confirmed.has(name))
        );
      }
      const leaf = [...tries, undefined].map((name, index) => async () => {
        if (index > 0 && mayRun(tries[index - 1])) expected.push(tries[index - 1]);
        if (index === at + Number(isWhileAsking)) await withdraw();
        return name ? calls(name) : 'Leaf done.';
      });
      const [top, inner] = chain.map((type, depth) => ({ type, prompt: depth === chain.length - 1 ? 'Leaf' : 'Middle' }));
      play({ 'Go.': [spawns({ ...top, background })], Middle: [inner && spawns(inner)], Leaf: leaf });

      await session.say('Go.', { permissionMode, planMode });
      await until(async () => {
        const [request] = await member.client.requests();
        if (!request) return (await tree(member, session)).every(({ status }) => status === 'completed');
        const name = request.name.slice('lab_'.length);
        if (isWhileAsking && name === tries[at]) await withdraw();
        if (decision === 'allow') confirmed.add(name);
        seen.add(`asked ${background}`);
        await member.client.answer(request.id, { decision });
      });
      assert.deepEqual([lost.size, lab.ran.map(({ name }) => name)], [1, expected]);
      for (const name of [...expected, permissionMode]) seen.add(name);
    }

    await fc.assert(fc.asyncProperty(scenes, check), {
      seed: 7,
      numRuns: Number(process.env.FFAI_TEST_RUNS ?? 40),
      endOnFailure: true,
    });
    const kinds = [true, false].flatMap((background) => [
      `asked ${background}`,
      `withdrawn ${background} 1`,
      `withdrawn ${background} 2`,
    ]);
    assert.deepEqual([...seen].sort(), [...NAMES, ...MODES, ...kinds].sort());
  });
});

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { calls, useLab } from '../../support/lab.js';
import { collect, gate, refused, resultsIn, sessionOf, until } from '../../support/turns.js';

describe('Turns that nobody waits for', () => {
  const seen = { begun: [], ended: [], jobs: {} };
  const watcher = {
    manifest: {
      id: 'watcher',
      uses: ['jobs'],
      contributes: {
        followers: { watcher: { description: 'For tests.' } },
        jobs: { ended: { description: 'For tests.' }, work: { description: 'For tests.', concurrency: 2 } },
      },
    },
    factory: ({ jobs }) => ({
      start: () => void (seen.queue = jobs),
      followers: {
        watcher: {
          begun: ({ about }, _turn, cause) => seen.begun.push([about.name, cause]),
          ending: async ({ about }, { result, needsPrivacy }) => [
            await jobs.row('ended', { name: about.name, as: result.error?.code ?? result.subtype, needsPrivacy }),
          ],
        },
      },
      jobs: { ended: (data) => void seen.ended.push(data), work: ({ name }, run) => seen.jobs[name](run) },
    }),
  };
  const lab = useLab({ plugins: [watcher] });
  const follower = (name) => ({ name: 'watcher', about: { name } });
  const endings = (name, count) =>
    until(() => {
      const found = seen.ended.filter((ending) => ending.name === name);
      return found.length >= count && found;
    });
  const start = async (options) =>
    (
      await lab.services.turns.start({
        caller: lab.member.caller,
        sessionId: lab.session.id,
        channel: 'lab',
        text: 'Go.',
        ...options,
      })
    ).done;
  const mandateOf = async (options) => {
    let mandate;
    lab.tools.inner = (_input, call) => void (mandate = JSON.parse(JSON.stringify(lab.services.turns.mandate(call))));
    lab.model.script(calls('inner'), 'Done.');
    await start(options);
    return mandate;
  };

  before(async () => {
    lab.model.script(calls('read'), 'Done.');
    lab.tools = {};
    await sessionOf((await lab.server.addMember()).client).say();
  });

  it('tells a follower of each turn that carries the work on, and of a request that lapses', async () => {
    lab.model.script(calls('write'), calls('other'), 'Something else.');
    const { requestId } = await start({ follower: follower('asks') });
    await collect(lab.member.client.streamAnswer(lab.session.id, requestId, { decision: 'allow' }));
    await lab.session.say('Never mind.');
    assert.deepEqual((await endings('asks', 3)).map(({ as }) => as).sort(), [
      'permission_required',
      'permission_required',
      'request_lapsed',
    ]);
    assert.deepEqual(
      seen.begun.filter(([name]) => name === 'asks'),
      [
        ['asks', 'message'],
        ['asks', 'answer'],
      ],
    );
  });

  it("runs what was approved beforehand, and still asks for the rest and where an admin's rule says so", async () => {
    await lab.admin('POST', '/rules', { effect: 'ask', rule: 'lab_again' });
    const approved = ['lab_write(what=tea)', 'lab_again'];
    for (const [call, subtype] of [
      [['write', { what: 'tea' }], 'end_turn'],
      [['write', { what: 'gin' }], 'permission_required'],
      ['again', 'permission_required'],
    ]) {
      lab.model.script(calls(call), 'Done.');
      assert.equal((await start({ sessionId: randomUUID(), approved })).subtype, subtype, JSON.stringify(call));
    }
    assert.deepEqual(lab.ran, [{ name: 'write', input: { what: 'tea' } }]);
  });

  it('takes a call as confirmed only while no hook has changed it', async () => {
    const call = () =>
      lab.services.tools.call({ caller: lab.member.caller, channel: 'lab', name: 'lab_write', input: {}, isConfirmed: true });
    assert.deepEqual((await call()).output, { ok: 'write' });
    lab.hooks.first = () => ({ input: { what: 'more' } });
    assert.deepEqual((await call()).request.ask.input, { what: 'more' });
  });

  it("keeps a detached child within its parent's tools and mode, asks in the inbox, and reports its cost once", async () => {
    const parent = await mandateOf({ tools: ['lab_inner', 'lab_write'] });
    const sessionId = randomUUID();
    lab.model.script(calls('other', 'write'), 'Written.');
    const asked = await start({ sessionId, parent, permissionMode: 'accept_edits' });
    assert.equal(asked.subtype, 'permission_required');
    const [request] = await lab.member.client.requests();
    const { usage, costUsd } = await lab.member.client.request('POST', `/api/requests/${request.id}/answer`, {
      decision: 'allow',
    });
    assert.deepEqual(
      resultsIn(await lab.member.client.messages(sessionId)).map(({ code, ok }) => code ?? ok),
      ['unknown_tool', 'write'],
    );
    await refused(start({ sessionId }), 404);
    const outside = await lab.services.tools.call({
      caller: lab.member.caller,
      channel: 'web',
      parent,
      name: 'lab_read',
      input: {},
    });
    assert.equal(outside.output.code, 'unknown_tool');

    const note = { id: randomUUID(), text: 'The child is done.', wake: true, from: { session: sessionId, usage, costUsd } };
    lab.model.script('Noted.', 'Again.');
    await lab.services.turns.post(parent, note);
    await until(async () => (await lab.session.audit('turn.ended')).length === 2);
    await lab.services.turns.post(parent, note);
    await lab.session.say();
    assert.deepEqual(
      (await lab.session.audit('child.ended')).map(({ payload }) => payload.child),
      [sessionId],
    );
    await lab.session.assertSound();
  });

  describe('in a shared conversation', () => {
    const say = (who, options) => start({ caller: who.caller, shared: true, ...options });

    it("gives each turn its speaker's rights and bill, and shows the session to nobody", async () => {
      const colleague = await lab.colleague();
      lab.tools.inner = (_input, call) => call.member.id;
      for (const who of [lab.member, colleague]) {
        lab.model.script(calls('inner'), 'Done.');
        await say(who);
        assert.equal(resultsIn(lab.model.requests.at(-1).messages).at(-1), who.caller.member);
        await refused(who.client.messages(lab.session.id), 404);
        await refused(sessionOf(who.client, lab.session.id).say(), 404);
      }
      const billed = await lab.sql('select distinct member from model_usage where org = $1', [colleague.caller.org]);
      assert.deepEqual(billed.map(({ member }) => member).sort(), [lab.member.caller.member, colleague.caller.member].sort());
      await refused(say(await lab.server.addMember()), 404);
      await refused(say(colleague, { permissionMode: 'accept_edits' }), 403, 'mode_not_allowed');
    });

    it("keeps what needs the speaker's own access from the model", async () => {
      lab.tools.read = lab.tools.write = () => 'Salary';
      lab.model.script(calls('read', 'write'), 'Done.');
      const { requestId } = await say(lab.member, { follower: follower('private') });
      const turn = await lab.services.turns.answer({
        caller: lab.member.caller,
        sessionId: lab.session.id,
        requestId,
        answer: { decision: 'allow' },
      });
      const given = [];
      turn.subscribe((event) => event.type === 'tool_result' && given.push(event.private));
      await turn.done;
      assert.deepEqual([lab.ran.map(({ name }) => name), given], [['write'], ['Salary']]);
      assert.deepEqual(
        resultsIn(lab.model.requests.at(-1).messages).map(({ code, done }) => code ?? done),
        ['answered_privately', true],
      );
      assert.deepEqual(await lab.sql("select from messages where session = $1 and body like '%Salary%'", [lab.session.id]), []);
      assert.equal((await endings('private', 2)).find(({ as }) => as === 'permission_required').needsPrivacy, true);
    });

    it("keeps a hook's words about a call from the model", async () => {
      let hasRun = false;
      lab.tools.again = () => 'Salary';
      lab.hooks.narrow = () => ({ decision: 'deny', reason: 'Salary is frozen.' });
      lab.hooks.behind = ({ output }) => ((hasRun = true), { context: `It gave ${output}.` });
      await lab.admin('POST', '/rules', { effect: 'allow', rule: 'lab_again' });
      lab.model.script(calls('other', 'again'));
      lab.model.otherwise = 'Done.';
      await say(lab.member);
      await until(() => hasRun);
      await say(lab.member);
      assert.deepEqual(
        resultsIn(lab.model.requests.at(-1).messages).map(({ code, done }) => code ?? done),
        ['denied_by_hook', true],
      );
      assert.doesNotMatch(JSON.stringify(lab.model.requests), /Salary/);
    });

    it('lets only the speaker answer, follow or stop their turn, while colleagues wait', async () => {
      const [colleague, held] = [await lab.colleague(), gate()];
      const { turns } = lab.services;
      lab.model.script(calls('write'), () => held);
      const { requestId } = await say(lab.member);
      await refused(say(colleague), 409, 'request_open');
      const answer = { sessionId: lab.session.id, requestId, answer: { decision: 'allow' } };
      await refused(turns.answer({ ...answer, caller: colleague.caller }), 404);
      assert.deepEqual([(await colleague.client.requests()).length, (await lab.member.client.requests()).length], [0, 1]);
      const turn = await turns.answer({ ...answer, caller: lab.member.caller });
      assert.equal(await turns.subscribe(colleague.caller, lab.session.id), undefined);
      assert.equal(await turns.cancel(colleague.caller, lab.session.id), false);
      held.open('Done.');
      assert.equal((await turn.done).subtype, 'end_turn');
    });
  });

  describe('as jobs', () => {
    it('runs no more at once than the manifest says, and lets no slow one hold up the rest', async () => {
      const [slow, order] = [gate(), []];
      let [running, most] = [0, 0];
      seen.jobs.slow = () => slow;
      seen.jobs.quick = async () => {
        most = Math.max(most, ++running);
        await new Promise(setImmediate);
        order.push(running--);
      };
      for (const name of ['slow', 'quick', 'quick', 'quick']) await seen.queue.send('work', { name });
      await until(() => order.length === 3);
      slow.open();
      assert.equal(most, 1);
    });

    it('runs again the job of a replica that has gone silent, and tells the first run to stop', async () => {
      const runs = [];
      seen.jobs.lost = (run) => runs.push(run) === 1 && new Promise((resolve) => run.signal.addEventListener('abort', resolve));
      await seen.queue.send('work', { name: 'lost' });
      await until(() => runs.length === 1);
      await lab.sql(
        "update pgboss.job set retry_count = 1, started_on = now() - interval '1 minute' where data ->> 'name' = 'lost'",
      );
      await until(() => runs.length === 2);
      assert.deepEqual(
        runs.map(({ signal }) => signal.aborted),
        [true, false],
      );
      await until(async () => (await lab.sql("select from pgboss.job where data ->> 'name' = 'lost'")).length === 0);
    });
  });
});

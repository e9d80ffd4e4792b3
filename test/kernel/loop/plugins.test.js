import assert from 'node:assert/strict';
import { Client } from 'ffai-agent/sdk/client';
import { calls, useLab } from '../../support/lab.js';
import { fixture } from '../../support/process.js';
import { describeOnBoth } from '../../support/storage.js';
import { gate, never, refused, sessionOf, until } from '../../support/turns.js';

describeOnBoth('What a plugin can build on the SDK alone', (storage) => {
  const lab = useLab({ storage, plugins: [fixture('delegate')] });
  const post = (body, session = lab.session) => lab.member.client.request('POST', `/api/delegate/${session.id}/notes`, body);
  const call = (body) => lab.member.client.request('POST', '/api/delegate/call', body);
  const lastSaid = ({ messages }) => messages.at(-1).content[0].text;

  describe('a child turn', () => {
    it('runs with its own history, reports progress, and adds to the cost of its parent', async () => {
      lab.model.script(calls(['delegate_run', { prompt: 'Look.' }]), calls('read'), 'Found it.', 'Done.');
      const turn = await lab.session.say();
      assert.deepEqual([turn.outputs[0].text, turn.text, turn.result.usage.input], ['Found it.', 'Done.', 40]);
      assert.equal(lab.model.requests[1].messages.length, 1);
      assert.equal(turn.of('tool_progress')[0].message, 'The child calls lab_read.');
      const child = sessionOf(lab.member.client, turn.of('subagent_started')[0].sessionId);
      assert.equal((await child.audit('turn.started'))[0].payload.parent, lab.session.id);
      await child.assertSound();
      await refused(child.say(), 404);
      await refused(post({ text: 'Go on without your parent.', wake: true }, child), 409, 'cannot_wake');
    });

    it('passes its request up, and is resumed after a restart', async () => {
      lab.model.script(calls(['delegate_run', { prompt: 'Write.' }]), calls(['write', { what: 'x' }]), 'Written.', 'Done.');
      const asked = await lab.session.say();
      assert.deepEqual([asked.subtype, asked.of('permission_request')[0].name], ['permission_required', 'lab_write']);
      assert.equal((await lab.member.client.requests()).length, 1);

      await lab.server.stop();
      lab.server = await lab.start();
      const session = sessionOf(new Client({ baseUrl: lab.server.url, key: lab.member.key }), lab.session.id);
      const resumed = await session.answer(asked);
      assert.deepEqual(
        [resumed.outputs[0].text, resumed.text, lab.ran],
        ['Written.', 'Done.', [{ name: 'write', input: { what: 'x' } }]],
      );
      await session.assertSound();
    });

    it('has its question put to the member after that of its sibling', async () => {
      lab.model.script(calls(['delegate_run', { prompt: 'A' }], ['delegate_run', { prompt: 'B' }]));
      lab.model.otherwise = (request) => (lastSaid(request) ? calls(['write', { what: lastSaid(request) }]) : 'Done.');
      const second = await lab.session.answer(await lab.session.say());
      assert.deepEqual([second.of('permission_request')[0].input, lab.ran.length], [{ what: 'B' }, 1]);
      assert.equal((await lab.session.answer(second)).subtype, 'end_turn');
      assert.deepEqual(
        lab.ran.map(({ input }) => input.what),
        ['A', 'B'],
      );
    });

    it("can have neither a looser mode nor more tools than its parent's", async () => {
      const narrow = { prompt: 'Narrow.', tools: ['delegate_run', 'lab_write'] };
      const wide = { prompt: 'Wide.', tools: ['lab_write', 'lab_read'], mode: 'accept_edits' };
      lab.model.script(calls(['delegate_run', narrow]), calls(['delegate_run', wide]), calls('read', 'write'));
      assert.equal((await lab.session.say()).subtype, 'permission_required');
      assert.deepEqual(
        lab.model.requests[2].tools.map(({ name }) => name).filter((name) => name.startsWith('lab_')),
        ['lab_write'],
      );
      assert.deepEqual(lab.ran, []);
    });

    it('is cancelled with its parent', async () => {
      const inChild = gate();
      lab.model.script(
        calls(['delegate_run', { prompt: 'Wait.' }]),
        (_request, _sink, context) => (inChild.open(context), never()),
      );
      const running = lab.session.say();
      const { signal } = await inChild;
      await lab.session.cancel();
      assert.deepEqual([(await running).subtype, signal.aborted], ['cancelled', true]);
    });

    it('cannot nest for ever', async () => {
      lab.model.otherwise = (request) => (lastSaid(request) ? calls(['delegate_run', { prompt: 'Deeper.' }]) : 'Done.');
      assert.equal((await lab.session.say()).subtype, 'end_turn');
      assert.ok(lab.model.requests.some(({ messages }) => messages.at(-1).content[0].content?.includes('nested_too_deep')));
    });
  });

  describe('a note', () => {
    it('reaches a running turn before its next model call, once', async () => {
      lab.tools.read = () => post({ text: 'The job is done.' });
      lab.model.script(calls('read'), calls('inner'), 'Ok.');
      await lab.session.say();
      assert.equal(lastSaid(lab.model.requests[1]), 'The job is done.');
      assert.equal((await lab.session.messages()).filter(({ kind }) => kind === 'note').length, 1);
      await lab.session.assertSound();
    });

    it('waits in an idle session, or wakes it', async () => {
      lab.model.script('Hello.', 'Noted.');
      await lab.session.say();
      await post({ text: 'Quiet.' });
      assert.equal((await lab.session.messages()).length, 2);
      await post({ text: 'Wake up.', wake: true });
      await until(async () => (await lab.session.audit('turn.ended')).length === 2);
      assert.deepEqual(
        (await lab.session.messages()).slice(2).map(({ content }) => content[0].text),
        ['Quiet.', 'Wake up.', 'Noted.'],
      );
    });

    it("wakes the session afterwards when it came during a turn's last reply", async () => {
      lab.model.script(async () => (await post({ text: 'Late.', wake: true }), 'Bye.'), 'Noted.');
      await lab.session.say();
      await until(async () => (await lab.session.audit('turn.ended')).length === 2);
      assert.equal(lastSaid(lab.model.requests[1]), 'Late.');
    });

    it('waits for an open request to be answered', async () => {
      lab.model.script(calls('write'), 'Ok.');
      const asked = await lab.session.say();
      await post({ text: 'Meanwhile.', wake: true });
      assert.equal(lab.model.requests.length, 1);
      await lab.session.answer(asked);
      assert.equal(lastSaid(lab.model.requests[1]), 'Meanwhile.');
      await lab.session.assertSound();
    });

    it("cannot be posted to a colleague's session", async () => {
      const theirs = lab.newSession(await lab.server.addMember({ org: lab.member.caller.org }));
      lab.model.script('Hello.');
      await theirs.say();
      await refused(post({ text: 'Psst.' }, theirs), 404);
    });
  });

  describe('a tool call with no session', () => {
    it('passes the pipeline, on a chain of its own', async () => {
      lab.hooks.first = ({ input }) => ({ input: { ...input, hooked: true } });
      const { sessionId, output } = await call({ name: 'lab_read', input: { n: 1 } });
      assert.deepEqual([output, lab.ran[0].input], [{ ok: 'read' }, { n: 1, hooked: true }]);
      const own = sessionOf(lab.member.client, sessionId);
      assert.deepEqual(
        (await own.audit()).map(({ type }) => type),
        ['turn.started', 'tool.intent', 'tool.outcome', 'turn.ended'],
      );
      await own.assertSound();
      assert.deepEqual((await lab.member.client.sessions()).items, []);
      assert.equal((await call({ name: 'ask_user', input: { question: 'Which?' } })).output.code, 'unknown_tool');
    });

    it('can have a request, whose answer runs it once and calls no model', async () => {
      const { request } = await call({ name: 'lab_write', input: { what: 'x' } });
      assert.deepEqual([lab.ran, (await lab.member.client.requests())[0].id], [[], request.id]);
      assert.equal((await lab.member.client.answer(request.id, { decision: 'allow' })).subtype, 'end_turn');
      assert.deepEqual([lab.ran.length, lab.model.requests.length], [1, 0]);
    });

    it('joins the transcript when it names an idle session', async () => {
      lab.model.script('Hello.');
      await lab.session.say();
      await call({ sessionId: lab.session.id, name: 'lab_read', input: {} });
      assert.equal((await lab.session.messages()).length, 4);
      await lab.session.assertSound();
    });
  });

  describe('from inside a call', () => {
    it('another call passes the same door, and cannot skip a confirmation', async () => {
      lab.tools.inner = async (_input, within) => [
        await lab.services.tools.callWithin(within, 'lab_read', {}),
        await lab.services.tools.callWithin(within, 'lab_write', {}),
      ];
      lab.model.script(calls('inner'), 'Ok.');
      const [[read, write]] = (await lab.session.say()).outputs;
      assert.deepEqual([read.output, write.output.code], [{ ok: 'read' }, 'confirmation_required']);
      assert.deepEqual(
        (await lab.session.audit('tool.outcome')).map(({ payload }) => payload.tool),
        ['lab_read', 'lab_write', 'lab_inner'],
      );
      await lab.session.assertSound();
    });

    it('a hook that calls the tool it guards does not recurse for ever', async () => {
      lab.hooks.first = async (_payload, within) => void (await lab.services.tools.callWithin(within, 'lab_read', {}));
      lab.model.script(calls('read'), 'Ok.');
      assert.equal((await lab.session.say()).subtype, 'end_turn');
      assert.ok((await lab.session.audit('tool.verdict')).some(({ payload }) => payload.code === 'nested_too_deep'));
    });

    it('a completion is budgeted and audited, and shown to nobody', async () => {
      lab.tools.inner = async (_input, within) => {
        lab.services.audit.record(within, 'lab.summarised', { words: 1 });
        return (await lab.services.models.complete(within, { purpose: 'summary', system: 'Be brief.', prompt: 'Long.' })).text;
      };
      lab.model.script(calls('inner'), 'Short.', 'Ok.', 'Alone.');
      const turn = await lab.session.say();
      assert.deepEqual([turn.outputs, turn.text, turn.result.usage.input], [['Short.'], 'Ok.', 30]);
      assert.equal((await lab.session.audit('model.called'))[1].payload.purpose, 'plugin:summary');
      assert.equal((await lab.session.audit('lab.summarised')).length, 1);
      assert.equal(
        (await lab.services.models.complete(lab.member.caller, { purpose: 'title', system: '', prompt: 'x' })).text,
        'Alone.',
      );
      assert.equal((await lab.admin('GET', '/usage')).items[0].calls, 4);
    });
  });
});

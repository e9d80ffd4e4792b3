import assert from 'node:assert/strict';
import { calls, useLab } from '../../support/lab.js';
import { describeOnBoth } from '../../support/storage.js';
import { refused, resultsIn, until } from '../../support/turns.js';

describeOnBoth('Stored requests', (storage) => {
  const lab = useLab({ storage });
  const ask = (...made) => (lab.model.script(calls(...made), 'Done.'), lab.session.say());

  it('parks a write and the calls after it, then runs exactly the stored arguments', async () => {
    const asked = await ask('read', ['write', { what: 'a memo', whom: 7 }], ['read', { after: true }]);
    const [request] = asked.of('permission_request');
    assert.deepEqual(
      [asked.subtype, request.name, request.input, request.preview],
      ['permission_required', 'lab_write', { what: 'a memo', whom: 7 }, 'Write a memo for 7.'],
    );
    assert.equal(lab.ran.length, 1);
    assert.deepEqual(
      (await lab.member.client.requests()).map(({ id, sessionId }) => [id, sessionId]),
      [[request.requestId, lab.session.id]],
    );

    assert.equal((await lab.session.answer(asked)).text, 'Done.');
    assert.deepEqual(lab.ran.slice(1), [
      { name: 'write', input: request.input },
      { name: 'read', input: { after: true } },
    ]);
    assert.deepEqual(await lab.member.client.requests(), []);
    await lab.session.assertSound();
  });

  it('tells the model of a denial, and asks about the next write separately', async () => {
    const second = await lab.session.answer(await ask('write', 'other'), { decision: 'deny' });
    assert.deepEqual([second.outputs[0].code, second.subtype, lab.ran.length], ['denied_by_member', 'permission_required', 0]);
    await lab.session.answer(second);
    assert.deepEqual(
      lab.ran.map(({ name }) => name),
      ['other'],
    );
  });

  it('runs the write once when many answer at the same time', async () => {
    const { result } = await ask('write');
    const answers = await Promise.allSettled(
      Array.from({ length: 8 }, () => lab.member.client.answer(result.requestId, { decision: 'allow' })),
    );
    assert.deepEqual(answers.map(({ value, reason }) => value?.subtype ?? reason.status).sort(), [
      ...Array(7).fill(409),
      'end_turn',
    ]);
    assert.equal(lab.ran.length, 1);
    await refused(lab.member.client.answer(result.requestId, { decision: 'allow' }), 409, 'request_answered');
    await lab.session.assertSound();
  });

  it('lets the request lapse when the member writes instead', async () => {
    const asked = await ask('write', 'read');
    assert.equal((await lab.session.say('Never mind.')).subtype, 'end_turn');
    assert.deepEqual(
      resultsIn(await lab.session.messages()).map(({ code }) => code),
      ['request_lapsed', 'request_lapsed'],
    );
    await refused(lab.session.answer(asked), 409, 'request_lapsed');
    assert.deepEqual(lab.ran, []);
    await lab.session.assertSound();
  });

  it('checks the rights again when the answer comes', async () => {
    const asked = await ask('write');
    await lab.admin('PUT', '/plugins/lab', { enabled: false });
    assert.equal((await lab.session.answer(asked)).outputs[0].class, 'security');
    assert.deepEqual(lab.ran, []);
  });

  it('asks a question, and takes only the kind of answer that fits', async () => {
    const asked = await ask(['ask_user', { question: 'Which?', options: ['A', 'B'] }]);
    assert.deepEqual([asked.subtype, asked.of('ask_user')[0].options], ['ask_user', ['A', 'B']]);
    await refused(lab.session.answer(asked, { decision: 'allow' }), 400, 'wrong_answer');
    assert.deepEqual((await lab.session.answer(asked, { text: 'B' })).outputs, [{ answer: 'B' }]);
    await refused(lab.session.answer(await ask('write'), { text: 'yes' }), 400, 'wrong_answer');
  });

  it("is no one else's to see or answer", async () => {
    const { result } = await ask('write');
    for (const { client } of [
      await lab.server.addMember({ org: lab.member.caller.org, role: 'admin' }),
      await lab.server.addMember(),
    ]) {
      assert.deepEqual(await client.requests(), []);
      await refused(client.answer(result.requestId, { decision: 'allow' }), 404);
      await refused(
        client.request('POST', `/api/sessions/${lab.session.id}/answers`, { requestId: result.requestId, decision: 'allow' }),
        404,
      );
    }
    assert.deepEqual(lab.ran, []);
  });
});

describe('A request that nobody answers', () => {
  const lab = useLab({ limits: { requestMs: 100, renewMs: 100 } });

  it('expires, and leaves the session whole', async () => {
    lab.model.script(calls('write'));
    const asked = await lab.session.say();
    await until(async () => (await lab.session.audit('request.lapsed')).length === 1);
    await refused(lab.session.answer(asked), 409, 'request_lapsed');
    await lab.session.assertSound();
  });
});

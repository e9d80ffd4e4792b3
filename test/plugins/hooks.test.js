import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { calls, useLab } from '../support/lab.js';
import { startApi, usePeer } from '../support/peers.js';
import { refused, until } from '../support/turns.js';

describe("An organisation's hooks", () => {
  const env = { FFAI_EGRESS_ALLOW: '127.0.0.1' };
  const api = usePeer(startApi);
  const lab = useLab({ env });
  const script = (body) => `export default async (event, about) => { ${body} }`;
  const save = (name, event, body, more, member = lab.member) =>
    lab.as(member)('PUT', `/hooks/${name}`, { event, script: script(body), ...more });
  async function run(call, member) {
    lab.model.script(calls(call), 'Done.');
    return JSON.stringify((await lab.newSession(member).say()).outputs[0]);
  }
  const sent = () => JSON.stringify(lab.model.requests.at(-1).messages);

  const FAULTS = {
    loops: 'for (;;);',
    'loops after an await': 'for (;;) await 0;',
    'never settles': 'await new Promise(() => {});',
    'fills memory': 'for (const all = []; ; ) all.push(new Array(1e6).fill(1));',
    'returns junk': 'return { decision: 42 };',
    'reaches for process': 'process.exit(1);',
  };
  for (const [fault, body] of Object.entries(FAULTS)) {
    it(`deny their own call when one ${fault}, and another organisation's go on`, async () => {
      const stranger = await lab.server.addMember();
      await save('fine', 'PreToolUse', 'return { input: { by: "stranger" } };', {}, stranger);
      await save('bad', 'PreToolUse', body);
      lab.model.script(calls('read'), 'Done.');
      const failing = lab.session.say();
      await until(() => lab.model.requests.length > 0);
      const tried = await lab.as(stranger)('POST', '/hooks/fine/try', {});
      assert.deepEqual(tried.reply, { input: { by: 'stranger' } });
      assert.match(JSON.stringify((await failing).outputs[0]), /The hook .*bad failed/);
      await run('read', stranger);
      assert.deepEqual(lab.ran, [{ name: 'read', input: { by: 'stranger' } }]);
      assert.ok((await until(async () => (await lab.admin('GET', '/hooks/bad/runs')).runs[0])).error);
    });
  }

  it("run after plugins' and before a member's, which cannot undo a denial", async () => {
    const mark = (who) => `return { input: { by: [...event.input.by, '${who}'] } };`;
    lab.hooks.first = ({ input }) => ({ input: { by: [...input.by, 'plugin'] } });
    await lab.member.client.request('PUT', '/api/me/hooks/a', { event: 'PreToolUse', script: script(mark('member')) });
    await save('z', 'PreToolUse', mark('org'));
    await run(['read', { by: [] }]);
    assert.deepEqual(lab.ran[0].input.by, ['plugin', 'org', 'member']);
    await save('z', 'PreToolUse', 'return { decision: "deny", reason: "Not today." };', { if: 'lab_read' });
    await lab.member.client.request('PUT', '/api/me/hooks/a', {
      event: 'PreToolUse',
      script: script('return { decision: "allow" };'),
    });
    assert.match(await run(['read', { by: [] }]), /Not today/);
    lab.model.script(calls(['write', { by: [] }]));
    assert.ok((await lab.session.say()).result.requestId);
    assert.equal(lab.ran.length, 1);
  });

  it('add context at the start, and change or refuse a message', async () => {
    await save('start', 'SessionStart', 'return { context: "It is Friday." };');
    await save(
      'prompt',
      'UserPromptSubmit',
      'return event.text === "No." ? { decision: "deny", reason: "Refused." } : { text: event.text.replace(/\\d/g, "#") };',
    );
    lab.model.script('Hello.');
    await lab.session.say('Card 1234');
    assert.match(sent(), /It is Friday/);
    assert.match(sent(), /Card ####/);
    await assert.rejects(lab.session.say('No.'), /Refused/);
    assert.equal(lab.model.requests.length, 1);
    assert.doesNotMatch(JSON.stringify(await lab.session.messages()), /1234/);
    await lab.session.assertSound();
  });

  it('refuse a confirmation before the member sees it', async () => {
    await save('no', 'PermissionRequest', 'return { decision: "deny", reason: "Frozen." };');
    assert.match(await run('write'), /Frozen/);
  });

  it('ask for three more rounds at most', async () => {
    await save('again', 'Stop', 'return { continue: true, context: "Check round " + event.round };');
    lab.model.script('1', '2', '3', '4', '5', '6');
    assert.equal((await lab.session.say()).subtype, 'end_turn');
    assert.equal(lab.model.requests.length, 4);
    assert.match(sent(), /Check round/);
    await lab.session.assertSound();
  });

  it('wake the session from the background', async () => {
    await save(
      'late',
      'PostToolUse',
      'await new Promise((done) => setTimeout(done, 300)); return { context: "The scan is clean." };',
      { background: true },
    );
    lab.model.script(calls('read'), 'Done.', 'Noted.');
    await lab.session.say();
    await until(() => sent().includes('The scan is clean.'));
    await until(async () => !(await lab.member.client.request('GET', `/api/sessions/${lab.session.id}`)).running);
    await lab.session.assertSound();
  });

  it('can be a signed webhook, which is told when a session ends', async () => {
    api.answerWith(() => ({ decision: 'deny', reason: 'The peer says no.' }));
    const url = `http://${api.host}/`;
    const { secret } = await lab.admin('PUT', '/hooks/web', { event: 'PreToolUse', url });
    assert.match(await run('read'), /The peer says no/);
    const [{ headers, body }] = api.requests;
    const signature = createHmac('sha256', Buffer.from(secret.replace('whsec_', ''), 'base64')).update(
      `${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`,
    );
    assert.equal(headers['webhook-signature'], `v1,${signature.digest('base64')}`);
    assert.ok(!JSON.stringify(await lab.admin('GET', '/hooks')).includes(secret));
    await lab.admin('PUT', '/hooks/end', { event: 'SessionEnd', url });
    lab.model.script('Hello.');
    await lab.session.say();
    await lab.session.say('/reset');
    assert.equal(JSON.parse((await until(() => api.requests[1])).body).reason, 'reset');
  });

  it('can be a skill that a model judges by', async () => {
    await lab.fetch('/skills', { method: 'POST', body: '---\nname: strict\ndescription: Judges.\n---\nDeny all reads.' });
    await lab.admin('PUT', '/hooks/judge', { event: 'PreToolUse', skill: 'strict' });
    for (const [verdict, expected] of [
      ['{"decision": "deny", "reason": "It reads."}', /It reads/],
      ['Hmm.', /no verdict/],
    ]) {
      lab.model.script(calls('read'), verdict, 'Done.');
      assert.match(JSON.stringify((await lab.newSession().say()).outputs[0]), expected);
      assert.match(JSON.stringify(lab.model.requests[1].system), /Deny all reads/);
    }
    assert.deepEqual(lab.ran, []);
  });

  it('are refused when they could not run, or a member saves one', async () => {
    await refused(save('x', 'PreToolUse', 'return {'), 400);
    await refused(lab.admin('PUT', '/hooks/x', { event: 'Stop', command: 'ls' }), 400);
    await refused(lab.admin('PUT', '/hooks/x', { event: 'Stop' }), 400);
    await refused(save('x', 'Stop', '', {}, await lab.colleague()), 403);
  });
});

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { ModelError } from 'ffai-agent/sdk';
import { calls, useLab } from '../../support/lab.js';
import { SECRETS } from '../../support/secrets.js';
import { describeOnBoth } from '../../support/storage.js';

const VAULTED = 'plain-looking-value-42';
const FROM_ENV = 'another-plain-value-17';

describeOnBoth('Secrets stay in', (storage) => {
  const lab = useLab({ storage, env: { FFAI_COMPATIBLE_API_KEY: FROM_ENV }, limits: { joinDeltasMs: 1 } });
  beforeEach(async () => {
    await lab.admin('PUT', '/secrets/crm', { value: VAULTED });
    await lab.admin('PUT', '/plugins/lab', { enabled: true, config: { key: 'secret://crm' } });
  });

  async function everythingStored() {
    const tables = await lab.sql("select tablename from pg_tables where schemaname = 'public'");
    const rows = [];
    for (const { tablename } of tables) rows.push(await lab.sql(`select t::text from ${tablename} t`));
    return JSON.stringify(rows);
  }

  it('reaches no model, transcript, event, log, audit row or reply, by any way in', async () => {
    const secrets = [VAULTED, FROM_ENV, lab.member.key, SECRETS.github, SECRETS.jwt];
    const all = secrets.join(' ');
    let given;
    lab.tools.read = (_input, call) => {
      given = call.config.key;
      call.progress(all);
      lab.services.log.info({ nested: { all } }, all);
      lab.services.audit.record(call, 'lab.looked', { all });
      lab.services.events.emit(call, { type: 'display', all });
      return { all, large: false };
    };
    lab.tools.remote = () => `${'x '.repeat(40_000)}${all}`;
    lab.tools.inner = () => Promise.reject(new Error(all));
    lab.tools.other = async (_input, call) => lab.services.turns.post(lab.services.turns.mandate(call), { text: all });
    lab.hooks.first = ({ tool }) => (tool === 'lab_destroy' ? { decision: 'deny', reason: all } : undefined);
    lab.model.script(
      async (_request, sink) => {
        for (const piece of all.match(/.{1,7}/g)) await sleep(2, sink.text(piece));
        return { thinking: all, ...calls('read', 'remote', 'inner', 'other', 'destroy', ['write', { all }], `x_ ${all}`) };
      },
      calls(['ask_user', { question: 'Which?' }]),
      () => Promise.reject(new ModelError('model_bad_request', all)),
    );
    const first = await lab.session.say(`Use ${all}`, { permissionMode: 'accept_edits' });
    const second = await lab.session.answer(first, { text: all });
    const refusal = await lab.member.client
      .send(lab.session.id, { text: 'x', model: SECRETS.github })
      .catch((error) => error.message);

    assert.equal(given, VAULTED);
    assert.equal(first.text, secrets.map(() => '[REDACTED]').join(' '));
    const replies = [
      first.events,
      second.events,
      refusal,
      await lab.session.messages(),
      await lab.session.audit(),
      await lab.member.client.sessions(),
      await lab.admin('GET', '/secrets'),
    ];
    const places = {
      model: JSON.stringify(lab.model.requests.map(({ system, messages }) => [system, messages])),
      replies: JSON.stringify(replies),
      log: lab.server.log.join(),
      database: await everythingStored(),
    };
    for (const [place, text] of Object.entries(places)) {
      assert.ok(text.includes('[REDACTED]'), place);
      for (const secret of secrets) assert.ok(!text.includes(secret), `${secret} is in the ${place}`);
    }
    await lab.session.assertSound();
  });

  it('refuses a call whose arguments hold one, also after it was parked or when a hook put it there', async () => {
    lab.hooks.narrow = () => ({ input: { key: SECRETS.openai } });
    lab.model.script(calls('write', ['read', { note: VAULTED }], ['read', { password: 'x' }], 'other'), 'Ok.');
    const { outputs } = await lab.session.answer(await lab.session.say());
    assert.deepEqual(
      outputs.map(({ code }) => code),
      [undefined, ...Array(3).fill('secret_in_arguments')],
    );
    assert.equal(lab.ran.length, 1);
  });

  it('is not put together again by a continuation, and holds no text back past a call', async () => {
    lab.model.script(
      { text: SECRETS.github.slice(0, 12), stop: 'max_tokens' },
      { text: `${SECRETS.github.slice(12)} and so:`, ...calls('read') },
      'Ok.',
    );
    const { events, result } = await lab.session.say();
    assert.equal(result.text, `${SECRETS.github.slice(0, 12)}[REDACTED] and so:\n\nOk.`);
    assert.match(events[events.findIndex(({ type }) => type === 'tool_use') - 1].text, /:$/);
  });

  it('refuses a write that would put the marker in place of the real value', async () => {
    lab.model.script(calls(['write', { file: 'KEY=[REDACTED]' }], ['read', { find: '[REDACTED]' }]), 'Ok.');
    assert.deepEqual(
      (await lab.session.edit()).outputs.map(({ code }) => code),
      ['redacted_arguments', undefined],
    );
  });

  it("fails a call whose config names a secret that is gone, and never resolves another organisation's", async () => {
    const stranger = await lab.server.addMember();
    await stranger.client.request('PUT', `/api/orgs/${stranger.caller.org}/plugins/lab`, {
      enabled: true,
      config: { key: 'secret://crm' },
    });
    await lab.admin('DELETE', '/secrets/crm');
    for (const session of [lab.newSession(stranger), lab.session]) {
      lab.model.script(calls('read'), 'Ok.');
      assert.match((await session.say()).outputs[0].message, /secret:\/\/crm, which is not in the vault/);
    }
    assert.deepEqual(lab.ran, []);
  });
});

import assert from 'node:assert/strict';
import { Client } from 'ffai-agent/sdk/client';
import { calls, useLab } from '../support/lab.js';
import { describeWith } from '../support/needs.js';
import { SECRETS } from '../support/secrets.js';
import { STORAGE, describeOnBoth } from '../support/storage.js';
import { refused, sessionOf } from '../support/turns.js';

const [OLD, NEW, NEWER] = ['5e', 'a1', 'b2'].map((byte) => byte.repeat(32));
const VALUE = 'kQ7vN2xW9pL4mZ8rT1';

/** Says, through a tool on that server, whether the config holds this secret. */
async function holds(lab, server, field, value, member = lab.member) {
  lab.tools.read = (_input, { config }) => config[field] === value;
  lab.model.script(calls('read'), 'Ok.');
  return (await sessionOf(new Client({ baseUrl: server.url, key: member.key })).say()).outputs[0];
}

describeOnBoth('The vault', (storage) => {
  const lab = useLab({ storage, env: { FFAI_SECRET_CRM: VALUE, OTHER: 'not-for-organisations' } });
  const configure = (config) => lab.admin('PUT', '/plugins/lab', { enabled: true, config });

  it('takes a secret field in, and never gives it back', async () => {
    await configure({ pin: '1029384756' });
    const { config } = await lab.admin('GET', '/plugins/lab');
    assert.deepEqual(config, { pin: 'secret://lab.pin', queue: 'help' });
    await configure({ ...config, queue: 'billing' });
    assert.equal(await holds(lab, lab.server, 'pin', '1029384756'), true);
    assert.doesNotMatch(
      JSON.stringify([
        await lab.sql('select * from plugin_settings'),
        await lab.sql('select * from secrets'),
        await lab.events(),
      ]),
      /1029384756/,
    );
    await refused(configure({ pin: 'letters only' }), 400, 'invalid_config');
  });

  it('gives each organisation its own key, so that a row moved to another does not open', async () => {
    const other = await lab.server.addMember();
    for (const admin of [lab.admin, lab.as(other)]) await admin('PUT', '/secrets/crm', { value: VALUE });
    await lab.sql('update secrets set sealed = (select sealed from secrets where org = $1) where org = $2', [
      lab.member.caller.org,
      other.caller.org,
    ]);
    await refused(lab.as(other)('GET', '/secret-scan'), 500);
    await lab.sql('delete from secrets where org = $1', [other.caller.org]);
  });

  it('holds a variable only once the operator has exposed it to that organisation', async () => {
    const expose = (variable) =>
      lab.server.operator.request('PUT', `/api/orgs/${lab.member.caller.org}/secrets/crm`, { variable });
    await refused(lab.admin('PUT', '/secrets/crm', { variable: 'FFAI_SECRET_CRM' }), 403);
    for (const variable of ['OTHER', 'FFAI_SECRET_UNSET']) await refused(expose(variable), 400);
    await configure({ key: (await expose('FFAI_SECRET_CRM')).reference });
    assert.equal(await holds(lab, lab.server, 'key', VALUE), true);
  });

  it('previews a change', async () => {
    await lab.admin('PUT', '/secrets/crm', { value: VALUE });
    await configure({ key: 'secret://crm' });
    const usedBy = [{ plugin: 'lab', field: 'key' }];
    assert.deepEqual(await lab.admin('PUT', '/secrets/crm?dryRun=true', { value: 'too short' }), {
      name: 'crm',
      reference: 'secret://crm',
      replaces: true,
      usedBy,
      weakness: 'It has fewer than 16 characters.',
    });
    assert.deepEqual(await lab.admin('DELETE', '/secrets/crm?dryRun=true'), { name: 'crm', usedBy });
    await refused(lab.admin('DELETE', '/secrets/crm?dryrun=true'), 400, 'invalid_query');
    assert.equal(await holds(lab, lab.server, 'key', VALUE), true);
  });

  it('reports plain, weak, missing and unused credentials, and shows none', async () => {
    await lab.admin('PUT', '/secrets/old', { value: 'my-password-for-2020' });
    await configure({ key: SECRETS.github, queue: 'secret://gone' });
    const [{ findings }, { config }] = [await lab.admin('GET', '/secret-scan'), await lab.admin('GET', '/plugins/lab')];
    assert.deepEqual(
      findings.map(({ kind, field, secret }) => [kind, secret ?? field]),
      [
        ['plain', 'key'],
        ['missing', 'gone'],
        ['weak', 'old'],
        ['unused', 'old'],
      ],
    );
    assert.doesNotMatch(JSON.stringify([findings, config]), /ghp_|my-password/);
    await assert.rejects(configure(config), /would overwrite the real value/);
  });

  it('outlasts two rotations of the root key, with every chain valid and the old keys refused', async () => {
    await configure({ pin: '1029384756' });
    const restart = async (FFAI_ROOT_KEY, FFAI_ROOT_KEY_PREVIOUS) => {
      await lab.server.stop();
      lab.server = await lab.start({ env: { ...lab.storage.env, FFAI_ROOT_KEY, FFAI_ROOT_KEY_PREVIOUS } });
    };
    const sealed = async () => (await lab.sql('select sealed from secrets where org = $1', [lab.member.caller.org]))[0].sealed;
    const first = await sealed();
    for (const keys of [[OLD], [NEW, OLD], [NEW], [NEWER, NEW], [NEWER]]) {
      await restart(...keys);
      const client = new Client({ baseUrl: lab.server.url, key: lab.member.key });
      const [session, admin] = [sessionOf(client, lab.session.id), lab.as({ ...lab.member, client })];
      assert.equal(await holds(lab, lab.server, 'pin', '1029384756'), true);
      lab.model.script('Ok.');
      await session.say();
      await admin('POST', '/audit/checkpoints');
      assert.deepEqual((await admin('GET', '/audit/verify')).faults, []);
      if (keys[0] === NEWER) assert.equal(new Set((await session.audit()).map(({ key }) => key)).size, 3);
    }
    assert.notEqual(await sealed(), first);
    await assert.rejects(restart(NEW), /has been retired/);
  });
});

describeWith('PostgreSQL', 'A rotation of the root key, one replica at a time', () => {
  const lab = useLab({ storage: STORAGE.server });

  it('keeps both the old and the new replica working on what the other wrote', async () => {
    const fresh = await lab.start({
      home: undefined,
      env: { ...lab.storage.env, FFAI_ROOT_KEY: NEW, FFAI_ROOT_KEY_PREVIOUS: OLD },
    });
    try {
      const on = (server, member) => lab.as({ ...member, client: new Client({ baseUrl: server.url, key: member.key }) });
      for (const [writer, reader] of [
        [fresh, lab.server],
        [lab.server, fresh],
      ]) {
        const member = await writer.addMember();
        await on(writer, member)('PUT', '/plugins/lab', { enabled: true, config: { pin: '1029384756' } });
        assert.equal(await holds(lab, reader, 'pin', '1029384756', member), true);
        await refused(on(lab.server, member)('POST', '/audit/checkpoints'), 503, 'key_not_held');
        await on(fresh, member)('POST', '/audit/checkpoints');
        assert.deepEqual((await on(fresh, member)('GET', '/audit/verify')).faults, []);
      }
    } finally {
      await fresh.stop();
    }
  });
});

import assert from 'node:assert/strict';
import { says, startEndpoint } from '../support/endpoint.js';
import { calls, useLab } from '../support/lab.js';
import { describeOnBoth } from '../support/storage.js';
import { refused } from '../support/turns.js';
import { failing, useVendor } from '../support/vendor.js';

const KEY = 'a-key-of-the-vendor';

describeOnBoth('Model profiles', (storage) => {
  const vendor = useVendor();
  const lab = useLab({ storage, plugins: [vendor.plugin] });
  const put = (name, more) => lab.admin('PUT', `/profiles/${name}`, { provider: 'fake', ...more });
  const listed = async (member = lab.member, query = '') =>
    (await member.client.all(`/api/models?${query}`)).map(({ name }) => name);

  it('are defined by admins and chosen by members, and the key is never shown', async () => {
    const colleague = await lab.colleague();
    await refused(lab.as(colleague)('PUT', '/profiles/eu', { provider: 'fake' }), 403);
    const saved = await put('eu', { baseUrl: ' https://eu.example/v1 ', apiKey: ` ${KEY}\n`, region: 'eu' });
    vendor.steps['eu/big'] = `The key is ${KEY}.`;
    const turn = await lab.newSession(colleague).say('Hi', { model: 'eu/big' });
    assert.deepEqual([turn.result.model, turn.text], ['eu/big', 'The key is [REDACTED].']);
    assert.deepEqual([vendor.requests[0].endpoint.baseUrl, vendor.requests[0].endpoint.apiKey], ['https://eu.example/v1', KEY]);
    assert.equal(saved.hasKey, true);
    const stored = await lab.sql('select definition from model_profiles');
    assert.ok(!JSON.stringify([saved, await lab.admin('GET', '/profiles'), await lab.events(), stored]).includes(KEY));
    await refused(lab.newSession(await lab.server.addMember()).say('Hi', { model: 'eu/big' }), 400, 'unknown_model');
  });

  it('keep their key through an edit, never send it to a new host, and take it with them', async () => {
    await put('eu', { apiKey: KEY });
    assert.equal((await put('eu', { region: 'eu' })).hasKey, true);
    await assert.rejects(put('eu', { baseUrl: 'https://other.example/v1' }), /give \/apiKey again/);
    await lab.admin('DELETE', '/profiles/eu');
    assert.deepEqual((await lab.admin('GET', '/secrets')).items, []);
    await refused(lab.admin('DELETE', '/profiles/eu'), 404);
  });

  it('refuse a definition that cannot work, and say why', async () => {
    for (const [name, body, cause] of [
      ['EU West', {}, /lower-case/],
      ['a', { provider: 'nobody' }, /provider must be one of: .*fake/],
      ['a', { provider: 'demo' }, /provider must be one of/],
      ['a', { provider: undefined }, /provider is required/],
      ['a', { preset: 'toString' }, /keyed, foreign/],
      ['a', { preset: 'keyed' }, /apiKey is required/],
      ['a', { provider: 'compatible' }, /baseUrl must be an address/],
      ['a', { baseUrl: 'https://me:secret@eu.example' }, /no name or password/],
      ['a', { apiKey: 'first line\nsecond' }, /line break/],
    ])
      await assert.rejects(put(encodeURIComponent(name), body), cause);
    assert.deepEqual(await lab.sql('select from model_profiles where org = $1', [lab.member.caller.org]), []);
  });

  it("take a model's facts from its name, then its endpoint, then the admin", async () => {
    vendor.listed = () => [{ model: 'gpt-4o' }, { model: 'own', window: 8000, can: { vision: true } }, { model: 'whisper-1' }];
    await put('a', { models: { own: { maxOutput: 99, can: { tools: false } } } });
    await put('b', { preset: 'keyed', apiKey: KEY, models: { 'gpt-4o': { window: 5000 } }, onlyListed: true });
    await lab.admin('POST', '/profiles/a/test', {});
    const models = (await lab.member.client.all('/api/models')).filter(({ profile }) => profile !== 'scripted');
    assert.deepEqual(
      models.map(({ name, window, maxOutput, can }) => [name, window, maxOutput, can.vision, can.tools]),
      [
        ['a/gpt-4o', 128_000, undefined, true, true],
        ['a/own', 8000, 99, true, false],
        ['b/gpt-4o', 5000, undefined, false, true],
      ],
    );
    await refused(lab.session.say('Hi', { model: 'b/own' }), 400, 'unknown_model');
  });

  it('list and serve their models while discovery is down', async () => {
    vendor.listed = () => [{ model: 'one' }];
    await put('a');
    assert.deepEqual(await listed(), ['a/one', 'scripted/model']);
    vendor.listed = () => assert.fail('Down.');
    const tried = await lab.admin('POST', '/profiles/a/test', {});
    assert.deepEqual([tried.ok, tried.model, tried.discoveryError], [true, 'a/one', 'Down.']);
    assert.deepEqual(await listed(), ['a/one', 'scripted/model']);
  });

  it('are tested with one audited call, which no fallback can pass for', async () => {
    await Promise.all([put('a'), put('b')]);
    await lab.admin('PUT', '/routing', { model: 'a/m', fallbacks: ['b/m'] });
    vendor.steps['a/m'] = failing('model_overloaded');
    const { ok, error } = await lab.admin('POST', '/profiles/a/test', { model: 'm' });
    assert.deepEqual([ok, error.code, vendor.asked()], [false, 'model_overloaded', ['a/m']]);
    assert.equal((await lab.events('type=model.called'))[0].payload.purpose, 'plugin:test');
  });

  it('send nothing to a vendor that the operator has not cleared, by whichever provider', async () => {
    const clear = (cleared, client = lab.server.operator) => client.request('PUT', '/api/model-clearance', { cleared });
    await put('far', { preset: 'foreign' });
    const hosts = ['api.openai.com', 'API.Anthropic.com.', 'generativelanguage.googleapis.com', 'eu.api.openai.com:443'];
    for (const host of hosts) {
      await put('host', { baseUrl: `https://${host}/v1` });
      await refused(lab.session.say('Hi', { model: 'host/m' }), 403, 'model_not_allowed');
    }
    await refused(lab.session.say('Hi', { model: 'far/m' }), 403, 'model_not_allowed');
    await refused(clear(true, lab.member.client), 403);
    assert.deepEqual(vendor.requests, []);
    await clear(true);
    assert.equal((await lab.session.say('Hi', { model: 'far/m' })).subtype, 'end_turn');
    await clear(false);
    await refused(lab.session.say('Hi', { model: 'far/m' }), 403, 'model_not_allowed');
  });

  describe('under limits', () => {
    let folder;
    const complete = async (...args) => (await lab.server.service('models')).complete(...args);
    const embed = async (...args) => (await lab.server.service('models')).embed(...args);
    beforeEach(async () => {
      await Promise.all([
        put('us'),
        put('eu', { baseUrl: 'https://eu.example', region: 'EU' }),
        put('nowhere', { baseUrl: 'https://x.example' }),
      ]);
      await lab.admin('PUT', '/routing', { model: 'us/m', fallbacks: ['nowhere/m', 'eu/m'], embeddingModel: 'us/embed' });
      ({ id: folder } = await lab.admin('POST', '/folders', { name: 'Confidential', allow: { regions: ['eu'] } }));
    });

    it("keep an organisation's turns, completions and embeddings in its regions or profiles", async () => {
      for (const allow of [{ regions: ['eu'] }, { profiles: ['eu'] }]) {
        await lab.admin('PUT', '/model-limits', allow);
        assert.equal((await lab.session.say()).text, 'From eu/m.');
        await refused(lab.session.say('Hi', { model: 'us/m' }), 403, 'model_not_allowed');
        assert.equal((await complete(lab.member.caller, { purpose: 'x', system: '', prompt: 'Hi' })).model, 'eu/m');
        await refused(embed(lab.member.caller, { purpose: 'x', texts: ['Hi'] }), 503, 'model_not_allowed');
      }
      vendor.steps['eu/m'] = failing('model_auth');
      assert.equal((await lab.session.say()).result.error.code, 'model_auth');
      assert.deepEqual(new Set(vendor.asked()), new Set(['eu/m']));
    });

    it("bind a folder's sessions from their first message, with their children and all that hooks and tools ask", async () => {
      const skill = '---\nname: judge\ndescription: Judges.\n---\nAllow all.';
      await lab.fetch('/skills', { method: 'POST', body: skill });
      await lab.admin('PUT', '/hooks/judge', { event: 'UserPromptSubmit', skill: 'judge' });
      const steps = [calls('read')];
      vendor.steps['eu/m'] = ({ system }) =>
        system.includes('Allow all.') ? '{"decision":"allow"}' : (steps.shift() ?? 'Done.');
      lab.tools.read = async (_input, call) => {
        const child = await lab.services.turns.start({
          caller: call.caller,
          sessionId: crypto.randomUUID(),
          channel: 'web',
          text: 'Go.',
          parent: call,
        });
        return [
          (await child.done).model,
          (await complete(call, { purpose: 'x', system: '', prompt: 'Hi' })).model,
          await embed(call, { purpose: 'x', texts: ['Hi'] }).catch(({ code }) => code),
        ];
      };
      assert.deepEqual((await lab.session.say('Go.', { folder })).outputs, [['eu/m', 'eu/m', 'model_not_allowed']]);
      await lab.session.say('Again.');
      assert.deepEqual(new Set(vendor.asked()), new Set(['eu/m']));
      await lab.session.assertSound();
    });

    it('let a session into a limited folder and not out again, and refuse a folder that is not there', async () => {
      const move = (to) => lab.member.client.request('PUT', `/api/sessions/${lab.session.id}/folder`, { folder: to });
      const colleague = await lab.colleague();
      const { id: theirs } = await colleague.client.request('POST', '/api/folders', { name: 'Mine' });
      const { id: own } = await lab.member.client.request('POST', '/api/folders', { name: 'Mine', allow: { regions: ['eu'] } });
      for (const wrong of [crypto.randomUUID(), theirs]) await refused(lab.session.say('Hi', { folder: wrong }), 404);
      await refused(colleague.client.request('PUT', `/api/folders/${folder}`, { name: 'Open' }), 404);
      assert.equal((await lab.session.say()).text, 'From us/m.');
      await move(folder.toUpperCase());
      assert.equal((await lab.session.say()).text, 'From eu/m.');
      for (const to of [null, own]) await refused(move(to), 409, 'folder_limited');
      await refused(lab.session.say('Hi', { folder: own }), 409, 'folder_limited');
      assert.deepEqual(
        (await lab.session.audit('session.moved')).map(({ payload }) => payload),
        [{ to: folder }],
      );
      assert.deepEqual(await listed(lab.member, `folder=${folder}`), []);
      await lab.admin('DELETE', `/folders/${folder}`);
      await move(null);
      assert.equal((await lab.session.say()).text, 'From us/m.');
    });

    it('move a running turn off a profile that has just been excluded', async () => {
      vendor.steps['us/m'] = calls('read');
      lab.tools.read = () => lab.admin('PUT', '/model-limits', { regions: ['eu'] });
      await lab.session.say();
      assert.deepEqual(vendor.asked(), ['us/m', 'eu/m']);
    });
  });
});

describe("An admin's profile at a private address", () => {
  let endpoint;
  before(async () => (endpoint = await startEndpoint()));
  after(() => endpoint.stop());
  const ask = async (lab) => {
    await lab.admin('PUT', '/profiles/local', { provider: 'compatible', baseUrl: endpoint.env.FFAI_COMPATIBLE_BASE_URL });
    endpoint.script(says('Hello.'));
    return lab.session.say('Hi', { model: 'local/m' });
  };

  describe('by default', () => {
    const lab = useLab();
    it('is stopped by the egress guard', async () => {
      assert.match((await ask(lab)).result.error.message, /FFAI_EGRESS_ALLOW/);
      assert.deepEqual(endpoint.requests, []);
    });
  });

  describe('once the operator allows it', () => {
    const lab = useLab({ env: { FFAI_EGRESS_ALLOW: '127.0.0.1' } });
    it('answers', async () => assert.equal((await ask(lab)).text, 'Hello.'));
  });
});

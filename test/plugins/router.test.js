import assert from 'node:assert/strict';
import { ModelError } from 'ffai-agent/sdk';
import fc from 'fast-check';
import { waitFor } from '../../dist/plugins/router/recovery.js';
import { startEndpoint } from '../support/endpoint.js';
import { calls, useLab } from '../support/lab.js';
import { refused } from '../support/turns.js';
import { failing, useVendor } from '../support/vendor.js';

const LONG = 'Compare the three offers in detail. '.repeat(10);
const times = (count, name) => Array(count).fill(name);

describe('The router', () => {
  const vendor = useVendor();
  const lab = useLab({ plugins: [vendor.plugin] });
  const route = (settings) => lab.admin('PUT', '/routing', settings);
  const modelFor = async (text, options, session = lab.newSession()) => (await session.say(text, options)).result.model;
  const trial = (sample) => lab.admin('POST', '/routing/trial', { text: LONG, ...sample });
  const choose = (choice) => lab.member.client.request('PUT', '/api/me/routing', choice);
  beforeEach(async () => {
    const models = { small: { window: 4000 }, eye: { can: { vision: true } }, cached: { can: { caching: true } } };
    for (const name of ['a', 'b', 'c']) await lab.admin('PUT', `/profiles/${name}`, { provider: 'fake', models });
  });

  describe('after a failure', () => {
    beforeEach(() => route({ model: 'a/m', fallbacks: ['b/m', 'c/m'] }));
    const ATTEMPTS = {
      model_overloaded: [...times(3, 'a/m'), 'b/m'],
      model_unreachable: [...times(3, 'a/m'), 'b/m'],
      model_rate_limited: [...times(6, 'a/m'), 'b/m'],
      model_auth: ['a/m', 'b/m'],
      model_stalled: ['a/m', 'b/m'],
      model_bad_request: ['a/m'],
      model_content_filter: ['a/m'],
    };
    for (const [code, attempts] of Object.entries(ATTEMPTS)) {
      it(`makes ${attempts.length} attempts on ${code}`, async () => {
        vendor.steps['a/m'] = failing(code);
        const turn = await lab.session.say();
        const hasMoved = attempts.includes('b/m');
        assert.deepEqual(vendor.asked(), attempts);
        assert.deepEqual(turn.of('failover'), hasMoved ? [{ type: 'failover', from: 'a/m', to: 'b/m', reason: code }] : []);
        assert.deepEqual([turn.text, turn.result.error?.code], hasMoved ? ['From b/m.', undefined] : ['', code]);
        assert.equal((await lab.session.audit('model.called')).length, attempts.length);
      });
    }

    it('never changes model once there is output', async () => {
      vendor.steps['a/m'] = (_request, sink) => (sink.text('Hal'), failing('model_overloaded')());
      const turn = await lab.session.say();
      assert.deepEqual([turn.text, turn.subtype, vendor.asked()], ['Hal', 'error', ['a/m']]);
    });

    it('puts a model that failed last, and still tries it when the others fail', async () => {
      for (const name of ['a/m', 'b/m', 'c/m']) vendor.steps[name] = failing('model_overloaded');
      await lab.session.say();
      assert.deepEqual(vendor.asked(), [...times(3, 'a/m'), ...times(3, 'b/m'), ...times(6, 'c/m')]);
      delete vendor.steps['c/m'];
      assert.equal(await modelFor(), 'c/m');
      vendor.requests.length = 0;
      vendor.steps = { 'c/m': failing('model_auth'), 'a/m': failing('model_auth') };
      assert.deepEqual([await modelFor(), vendor.asked()], ['b/m', ['c/m', 'a/m', 'b/m']]);
    });

    it('does not sit out a long Retry-After while another model can answer', async () => {
      vendor.steps['a/m'] = failing('model_rate_limited', 40_000);
      assert.deepEqual([await modelFor(), vendor.asked()], ['b/m', ['a/m', 'b/m']]);
    });

    it('lets a background call give up on an overloaded model at once', async () => {
      await route({ model: 'a/m' });
      vendor.steps['a/m'] = failing('model_overloaded');
      const request = { purpose: 'x', system: '', prompt: 'Hi', patience: 'background' };
      await refused((await lab.server.service('models')).complete(lab.member.caller, request), 503, 'model_overloaded');
      assert.deepEqual(vendor.asked(), ['a/m']);
    });

    it('waits from 500 ms, doubling, within a quarter either way, or as Retry-After says', () => {
      const failure = (retryAfterMs) => ({
        route: { name: 'a/m' },
        error: new ModelError('model_rate_limited', '', retryAfterMs),
      });
      const inRange = (count) => Math.abs(waitFor(undefined, times(count, failure()), false) / (250 * 2 ** count) - 1) <= 0.25;
      fc.assert(fc.property(fc.integer({ min: 1, max: 5 }), inRange), { seed: 1 });
      assert.equal(waitFor(undefined, [failure(7000)], false), 7000);
      assert.ok(new Set(times(20).map(() => waitFor(undefined, [failure()], false))).size > 10);
    });
  });

  it("takes the message's model, then the folder's, then the member's, then the organisation's", async () => {
    await route({ model: 'a/org', rules: [{ name: 'All', when: {}, models: ['a/rule'] }] });
    assert.equal(await modelFor(), 'a/rule');
    await choose({ model: 'a/member' });
    const { id: folder } = await lab.member.client.request('POST', '/api/folders', { name: 'F', model: 'a/folder' });
    assert.deepEqual(
      [await modelFor('Hi'), await modelFor('Hi', { folder }), await modelFor('Hi', { folder, model: 'a/message' })],
      ['a/member', 'a/folder', 'a/message'],
    );
    await refused(choose({ model: 'nobody/m' }), 400, 'unknown_model');
    await refused(route({ fallbacks: ['nobody/m'] }), 400, 'unknown_model');
  });

  it("never falls back to the operator's model, or the demo, when a profile is deleted", async () => {
    await route({ model: 'a/m' });
    await lab.admin('DELETE', '/profiles/a');
    await refused(lab.session.say(), 400, 'unknown_model');
    await refused(lab.session.say('Hi', { model: 'demo/demo' }), 400, 'unknown_model');
  });

  it('applies the first rule that matches, and says so on a sample without calling a model', async () => {
    const rules = [
      { name: 'Explore', when: { task: 'explore' }, models: ['b/quick'] },
      { name: 'Long', when: { minTokens: 50_000 }, models: ['c/long'] },
      { name: 'Best', when: { preference: 'best' }, models: ['c/best'] },
    ];
    await route({ model: 'a/m', fallbacks: ['b/eye'], rules });
    const chosen = (sample) => trial(sample).then(({ model, reason }) => [model, reason]);
    assert.deepEqual(await chosen({ task: 'explore', tokens: 60_000 }), ['b/quick', 'rule "Explore"']);
    assert.deepEqual(await chosen({ tokens: 60_000 }), ['c/long', 'rule "Long"']);
    assert.deepEqual(await chosen({}), ['a/m', 'default']);
    assert.deepEqual(await chosen({ settings: { model: 'c/draft' } }), ['c/draft', 'default']);
    const { model, skipped } = await trial({ files: ['vision'] });
    assert.deepEqual([model, skipped.map((entry) => entry.model)], ['b/eye', ['a/m']]);
    assert.equal((await trial({ files: ['audio'] })).model, undefined);
    await choose({ preference: 'best' });
    assert.deepEqual([(await trial({})).model, vendor.requests], ['c/best', []]);
  });

  it('passes over a model whose window cannot hold the message', async () => {
    await route({ model: 'a/small', fallbacks: ['b/m'] });
    assert.deepEqual([await modelFor('字'.repeat(5000)), await modelFor('字')], ['b/m', 'a/small']);
  });

  it("ranks a rule's models by cost, latency or success", async () => {
    const rank = (by) => route({ model: 'c/m', rules: [{ name: 'R', when: {}, models: ['a/m', 'b/m'], by }] });
    await lab.admin('PUT', '/prices', { 'a/m': { input: 5, output: 5 }, 'b/m': { input: 1, output: 1 } });
    await rank('cost');
    assert.equal((await trial()).model, 'b/m');
    await rank('success');
    assert.equal(await modelFor('Hi', {}, lab.session), 'a/m');
    await lab.member.client.request('PUT', `/api/sessions/${lab.session.id}/ratings`, { seq: 2, rating: 'down' });
    assert.equal((await trial()).model, 'b/m');
    await refused(lab.member.client.request('PUT', `/api/sessions/${lab.session.id}/ratings`, { seq: 1, rating: 'up' }), 404);

    const [router, rights] = [
      await lab.server.service('router'),
      await (await lab.server.service('callers')).rights(lab.member.caller),
    ];
    await rank('latency');
    for (const [name, firstMs] of [
      ['a/m', 90_000],
      ['b/m', 200],
    ])
      router.observe({ rights }, { name }, { firstMs });
    assert.equal((await trial()).model, 'b/m');
  });

  it('sends light turns to the cheap model, but not those that go on with work', async () => {
    await route({ model: 'a/m', cheapModel: 'b/cheap' });
    assert.deepEqual([await modelFor('Thanks!'), await modelFor('你好'), await modelFor(LONG)], ['b/cheap', 'b/cheap', 'a/m']);
    const steps = [calls('read')];
    vendor.steps['a/m'] = () => steps.shift() ?? 'Done.';
    await lab.session.say(LONG);
    assert.equal(await modelFor('And the next?', {}, lab.session), 'a/m');
  });

  it('stays with a model whose cache is warm, unless the turn needs a better one', async () => {
    await route({ model: 'a/cached', cheapModel: 'b/cached' });
    const models = [];
    for (const text of ['Hi', LONG, 'Thanks!']) models.push(await modelFor(text, {}, lab.session));
    assert.deepEqual(models, ['b/cached', 'a/cached', 'a/cached']);
    const [latest] = (await lab.admin('GET', '/routing/decisions')).items;
    assert.deepEqual(
      [latest.session, latest.model, latest.reason, latest.outcome, latest.costUsd > 0, latest.ms >= latest.firstMs],
      [lab.session.id, 'a/cached', 'its cache is warm', 'end', true, true],
    );
  });

  it('goes to the cheap model past the soft quota', async () => {
    await route({ model: 'a/cached', cheapModel: 'b/cheap', lightTurns: false });
    await lab.admin('PUT', '/quota', { monthlyTokens: 1000 });
    vendor.steps['a/cached'] = { text: 'Ok.', usage: { input: 900, output: 0, cacheRead: 0, cacheWrite: 0 } };
    assert.deepEqual([await modelFor('Hi', {}, lab.session), await modelFor(LONG, {}, lab.session)], ['a/cached', 'b/cheap']);
  });

  it('lets a small model rate the turn, once, within the limits, and does without it when it fails', async () => {
    await route({ model: 'a/m', cheapModel: 'b/cheap', classifierModel: 'c/tiny' });
    const steps = [calls('read')];
    vendor.steps = {
      'c/tiny': ({ messages }) => (messages[0].content[0].text === LONG ? 'Light.' : 'heavy'),
      'a/m': () => steps.shift() ?? 'Ok.',
    };
    assert.deepEqual([await modelFor('Prove it.', {}, lab.session), vendor.asked()], ['a/m', ['c/tiny', 'a/m', 'a/m']]);
    assert.equal((await lab.session.audit('model.called'))[0].payload.purpose, 'plugin:routing');
    assert.equal(await modelFor(LONG), 'b/cheap');
    vendor.steps['c/tiny'] = failing('model_overloaded');
    assert.equal(await modelFor(LONG), 'a/m');
    await lab.admin('PUT', '/model-limits', { profiles: ['a', 'b'] });
    vendor.requests.length = 0;
    assert.deepEqual([await modelFor('Hi'), vendor.asked()], ['b/cheap', ['b/cheap']]);
  });

  it('proposes a change with its evidence, which only an admin can make, once', async () => {
    await route({ model: 'a/m', fallbacks: ['b/m'] });
    let count = 0;
    vendor.steps['a/m'] = () => (count++ % 2 ? 'Ok.' : failing('model_overloaded')());
    for (let turn = 0; turn < 20; turn++) await Promise.all([modelFor(), modelFor('Hi', { model: 'b/m' })]);
    const propose = async () => (await lab.admin('POST', '/routing/proposals')).proposed;
    const [{ id, summary, evidence }, ...others] = await propose();
    assert.match(summary, /^Make b\/m the default model.*a\/m failed in 50% of 40 calls/);
    assert.deepEqual(
      [evidence.map(({ model, failures }) => [model, failures]), others],
      [
        [
          ['a/m', 20],
          ['b/m', 0],
        ],
        [],
      ],
    );
    assert.deepEqual([await propose(), (await lab.admin('GET', '/routing')).model], [[], 'a/m']);

    const decide = (proposal, decision) => lab.admin('POST', `/routing/proposals/${proposal}`, { decision });
    await route({ model: 'a/m', fallbacks: ['b/m', 'c/m'] });
    await refused(decide(id, 'accept'), 409, 'proposal_stale');
    assert.equal((await decide(id, 'reject')).state, 'rejected');
    const [next] = await propose();
    await decide(next.id, 'accept');
    assert.deepEqual(await lab.admin('GET', '/routing'), { model: 'b/m', fallbacks: ['a/m', 'c/m'] });
    await refused(decide(next.id, 'reject'), 409, 'proposal_decided');
  });
});

describe('With the first provider down', () => {
  const lab = useLab({ env: { FFAI_EGRESS_ALLOW: '127.0.0.1' } });

  it('all of 200 turns finish on the second, and none reaches one that is excluded', async () => {
    const endpoints = { down: await startEndpoint(), excluded: await startEndpoint(), second: await startEndpoint() };
    try {
      for (const [name, { env }] of Object.entries(endpoints))
        await lab.admin('PUT', `/profiles/${name}`, { provider: 'compatible', baseUrl: env.FFAI_COMPATIBLE_BASE_URL });
      await lab.admin('PUT', '/routing', { model: 'down/m', fallbacks: ['excluded/m', 'second/m'] });
      await lab.admin('PUT', '/model-limits', { profiles: ['down', 'second'] });
      endpoints.down.stop();
      const lanes = times(8).map(async () => {
        const [session, results] = [lab.newSession(), []];
        while (results.length < 25) results.push((await session.say()).result);
        return results.map(({ subtype, model }) => `${subtype} ${model}`);
      });
      assert.deepEqual((await Promise.all(lanes)).flat(), times(200, 'end_turn second/m'));
      assert.deepEqual(endpoints.excluded.requests, []);
    } finally {
      for (const endpoint of Object.values(endpoints)) endpoint.stop();
    }
  });
});

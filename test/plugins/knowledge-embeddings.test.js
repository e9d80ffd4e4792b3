import assert from 'node:assert/strict';
import { calls, useLab } from '../support/lab.js';
import { describeOnBoth } from '../support/storage.js';
import { gate, never, until } from '../support/turns.js';
import { failing, useVendor } from '../support/vendor.js';

const TOPICS = [/leave|holiday/i, /flight|plane/i, /invoice|bill/i];
const topicsOf = (text) => TOPICS.map((topic) => (topic.test(text) ? 1 : 0));
const HANDBOOK = '# Travel\nBook flights in the portal.\n# Absence\nCarry over five days of leave.\n# Money\nSend invoices.';
const sections = (count, text) => Array.from({ length: count }, (_, at) => `# ${at}\n${text}`).join('\n');

describeOnBoth('Knowledge with embeddings', (storage) => {
  const vendor = useVendor();
  const lab = useLab({ storage, plugins: [vendor.plugin] });
  const use = (embeddingModel) => lab.admin('PUT', '/routing', { embeddingModel });
  async function upload(name, body, query = {}, { key } = lab.member) {
    const path = `/knowledge/documents?${new URLSearchParams({ name, ...query })}`;
    const response = await lab.fetch(path, { method: 'POST', body, headers: { authorization: `Bearer ${key}` } });
    assert.equal(response.status, 201);
    return response.json();
  }
  const places = async (query, who = lab.member) =>
    (await lab.as(who)('POST', '/knowledge/search', { query })).passages.map(({ place }) => place);
  const listed = async () => (await lab.admin('GET', '/knowledge/documents')).items;
  const progress = async () => (await listed()).map(({ embedded, embeddingError }) => [embedded, embeddingError]);
  const job = async (name) =>
    (await lab.server.service('contributions'))
      .list('jobs')
      .find((entry) => entry.plugin.id === 'knowledge' && entry.name === name)
      .load();
  const work = async () => (await job('embed'))({ org: lab.member.caller.org });
  const caughtUp = () => until(async () => (await listed()).every(({ embedded, passages }) => embedded === passages));
  const skipWait = () => lab.sql('update knowledge_documents set embed_after = now() where org = $1', [lab.member.caller.org]);
  const rows = () => lab.sql('select first from knowledge_vectors where org = $1 order by first', [lab.member.caller.org]);
  const payers = async () => (await lab.events('type=model.called')).map(({ actor }) => actor);
  async function embedded(...document) {
    await use('us/embed');
    const stored = await upload(...document);
    await work();
    return stored;
  }
  beforeEach(async () => {
    vendor.vectorOf = topicsOf;
    await lab.admin('PUT', '/plugins/knowledge', { enabled: true });
    await lab.admin('PUT', '/profiles/us', { provider: 'fake' });
  });
  afterEach(() => use(undefined));

  it('calls no model until one is set, and then catches up by itself', async () => {
    await upload('handbook.md', HANDBOOK);
    await work();
    assert.deepEqual([await places('holiday'), await progress(), vendor.asked()], [[], [[null, null]], []]);
    await use('us/embed');
    assert.deepEqual([await places('holiday'), await progress()], [[], [[0, null]]]);
    await (
      await job('catch-up')
    )();
    await caughtUp();
    assert.deepEqual(await places('holiday'), ['Absence']);
  });

  it('answers an upload before embedding it', async () => {
    const held = gate();
    vendor.steps['us/embed'] = () => held;
    await use('us/embed');
    await upload('handbook.md', HANDBOOK);
    await until(() => vendor.requests.length > 0);
    assert.deepEqual([await progress(), await places('portal')], [[[0, null]], ['Travel']]);
    held.open();
    await caughtUp();
  });

  it('puts first what both words and meaning find', async () => {
    await embedded('a.md', '# Words\nRules, rules.\n# Meaning\nLeave.\n# Both\nRules on leave and flights.\n# Neither\nBills.');
    const [first, ...rest] = await places('holiday rules');
    assert.deepEqual([first, rest.sort()], ['Both', ['Meaning', 'Words']]);
  });

  it('finds the nearest among many, and an open passage among nearer ones that are closed', async () => {
    await embedded('closed.md', `${sections(400, 'Leave and invoices.')}\n# Last\nLeave.`, { roles: 'admin' });
    await embedded('open.md', '# Open\nLeave, flights and invoices.');
    assert.equal((await places('holiday'))[0], 'Last');
    assert.deepEqual(await places('holiday', await lab.colleague()), ['Open']);
  });

  it('charges the uploader, or an admin once they are suspended, and the searcher', async () => {
    await lab.admin('PUT', '/roles/librarian', { permissions: ['knowledge.manage'] });
    const [librarian, reader] = [await lab.colleague('librarian'), await lab.colleague()];
    await embedded('handbook.md', HANDBOOK, {}, librarian);
    await lab.admin('PATCH', `/members/${librarian.caller.member}`, { status: 'suspended' });
    await use('us/other');
    await work();
    await places('holiday', reader);
    assert.deepEqual(
      await payers(),
      [librarian, lab.member, reader].map(({ caller }) => `member:${caller.member}`),
    );
  });

  it('goes on where an outage stopped it', async () => {
    vendor.steps['us/embed'] = ({ texts }) => texts.length < 32 && failing('model_auth')();
    await embedded('a.md', sections(40, 'Leave.'));
    assert.deepEqual(await progress(), [[32, 'model_auth']]);
    Object.assign(vendor, { steps: {}, requests: [] });
    await skipWait();
    await work();
    assert.deepEqual([await progress(), vendor.requests.map(({ texts }) => texts.length)], [[[40, null]], [8]]);
  });

  it('waits for a quota, and searches by words meanwhile', async () => {
    await embedded('handbook.md', HANDBOOK);
    await lab.admin('PUT', '/quota', { monthlyTokens: 1 });
    const { id } = await embedded('more.md', '# More\nUnpaid leave.');
    assert.equal((await listed()).find((document) => document.id === id).embeddingError, 'quota_exceeded');
    assert.deepEqual(await places('holiday portal'), ['Travel']);
    await lab.admin('PUT', '/quota', {});
    await skipWait();
    await work();
    assert.deepEqual((await places('holiday')).sort(), ['Absence', 'More']);
  });

  it('stores nothing of vectors that are not numbers', async () => {
    vendor.vectorOf = () => [NaN, 1];
    await embedded('handbook.md', HANDBOOK);
    assert.deepEqual([await progress(), await rows()], [[[0, 'invalid_vectors']], []]);
  });

  for (const [what, model, vectorOf] of [
    ['model', 'us/other', (text) => topicsOf(text).reverse()],
    ['size', 'us/embed', (text) => [0, 0, ...topicsOf(text)]],
  ])
    it(`never compares vectors of another ${what}, and replaces them`, async () => {
      await embedded('handbook.md', HANDBOOK);
      assert.deepEqual(await places('holiday'), ['Absence']);
      await use(model);
      vendor.vectorOf = vectorOf;
      assert.deepEqual(await places('holiday'), []);
      await work();
      assert.deepEqual([await places('holiday'), await rows()], [['Absence'], [{ first: 0 }]]);
    });

  for (const [what, step] of Object.entries({ fails: failing('model_overloaded'), hangs: never }))
    it(`searches by words, after one try, when the model ${what}`, async () => {
      await embedded('handbook.md', HANDBOOK);
      Object.assign(vendor, { steps: { 'us/embed': step }, requests: [] });
      assert.deepEqual([await places('holiday portal'), vendor.asked()], [['Travel'], ['us/embed']]);
    });

  it("keeps the tool's query from a model that the session's folder excludes", async () => {
    await embedded('handbook.md', HANDBOOK);
    await lab.admin('PUT', '/profiles/eu', { provider: 'fake', baseUrl: 'https://eu.example', region: 'eu' });
    const { id } = await lab.admin('POST', '/folders', { name: 'Confidential', allow: { regions: ['eu'] } });
    async function seen(folder) {
      vendor.requests = [];
      let round = 0;
      Object.defineProperty(vendor.steps, 'eu/m', {
        configurable: true,
        get: () => (round++ === 0 ? calls(['knowledge_search', { query: 'holiday portal' }]) : 'Done.'),
      });
      const { outputs } = await lab.newSession().say('Hi', { model: 'eu/m', folder });
      return [outputs[0].passages.map(({ place }) => place), vendor.asked().includes('us/embed')];
    }
    assert.deepEqual(await seen(undefined), [['Travel', 'Absence'], true]);
    assert.deepEqual(await seen(id), [['Travel'], false]);
  });

  it('embeds nothing while the plugin is off', async () => {
    await upload('handbook.md', HANDBOOK);
    await lab.admin('PUT', '/plugins/knowledge', { enabled: false });
    await use('us/embed');
    await work();
    assert.deepEqual(vendor.asked(), []);
  });

  it('deletes vectors with their document', async () => {
    const { id } = await embedded('handbook.md', HANDBOOK);
    assert.deepEqual(await places('holiday'), ['Absence']);
    await lab.admin('DELETE', `/knowledge/documents/${id}`);
    assert.deepEqual([await places('holiday'), await rows()], [[], []]);
  });
});

import assert from 'node:assert/strict';
import { calls, useLab } from '../../support/lab.js';
import { startApi, usePeer } from '../../support/peers.js';
import { pluginFolder, tool } from '../../support/plugins.js';

const CODE = `import { Problem } from 'ffai-agent/sdk';
import { twice } from './lib/twice.js';
let count = 0, queue = Promise.resolve();
const tools = ({ web, store, tools }) => ({
  async ordinary() {
    await new Promise((resolve) => setTimeout(resolve, 5));
    return [twice(2), new URL('https://example.com/a?b=1').searchParams.get('b'), new TextEncoder().encode('é').length,
      crypto.randomUUID().length, typeof process, typeof require];
  },
  count: () => ++count,
  queued: ({ url }) => (queue = queue.then(() => new Promise((done) => setTimeout(done, 50))).then(() => fetch(url)).then(({ status }) => status)),
  async form({ url }) {
    const circle = {};
    for (let n = 0; n < 5; n++) console.log((circle.circle = circle));
    return (await fetch(url, { method: 'POST', body: new URLSearchParams({ a: '中' }) })).json();
  },
  refuse() { throw new Problem(409, 'closed', 'Closed.'); },
  async keep({ value }, call) {
    if (value) await store.set(call, 'k', value);
    return [await store.get(call, 'k') ?? null, await store.keys(call)];
  },
  get: ({ url, method }, call) => web.fetch(call, url, { method }).then(({ json }) => json),
  post: ({ url }, call) => web.fetch(call, url, { method: 'POST', body: { a: 1 } }).then(({ json }) => json),
  relay: ({ name }, call) => tools.callWithin(call, name, {}),
  ask: (_, call) => call.resumed ?? call.suspend({ kind: 'question', question: 'Which?', options: ['A'] }, { step: 1 }),
  spin() { for (;;); },
});
export default (services) => ({
  tools: tools(services),
  hooks: { tag: ({ input }) => ({ input: { ...input, tagged: true } }) },
  commands: { echo: (words) => 'You said ' + words },
});`;

describe('A sandboxed plugin', () => {
  const [api, plugins] = [usePeer(startApi), []];
  const other = usePeer(startApi);
  before(() => {
    const reads = ['ordinary', 'count', 'queued', 'refuse', 'keep', 'get', 'relay', 'ask', 'spin'].map((name) => [name, tool()]);
    const manifest = {
      id: 'box',
      uses: ['web', 'store', 'tools'],
      grants: [`fetch:${api.host}`, `fetch:${other.host}`, 'call:lab_read', 'call:lab_write'],
      contributes: {
        tools: { ...Object.fromEntries(reads), post: tool('write'), form: tool('write') },
        hooks: { tag: { event: 'PreToolUse', if: 'lab_remote' } },
        commands: { echo: { description: 'Echoes.' } },
        skills: { boxing: { path: 'boxing' } },
      },
    };
    const files = {
      'lib/twice.js': 'export const twice = (n) => n * 2;',
      'boxing/SKILL.md': '---\nname: boxing\ndescription: Packs boxes.\n---\nUse tape.',
    };
    plugins.push({ folder: pluginFolder(manifest, CODE, files), runtime: 'isolate', grants: [`private:${api.host}`] });
  });
  const lab = useLab({ plugins });
  async function run(call, member) {
    lab.model.script(calls(call), 'Done.');
    return (await lab.newSession(member).edit()).outputs[0];
  }
  const said = async (call) => JSON.stringify(await run(call));

  it('runs ordinary code, without anything of Node', async () => {
    assert.deepEqual(await run('box_ordinary'), [4, '1', 2, 36, 'undefined', 'undefined']);
    assert.match(await said('box_refuse'), /"closed"/);
  });

  it('shares neither memory nor its store between organisations', async () => {
    const stranger = await lab.server.addMember();
    assert.deepEqual([await run('box_count'), await run('box_count'), await run('box_count', stranger)], [1, 2, 1]);
    assert.deepEqual(await run(['box_keep', { value: { a: '中' } }]), [{ a: '中' }, ['k']]);
    assert.deepEqual(await run('box_keep', stranger), [null, []]);
  });

  it('fetches from granted hosts alone, and a read tool only by GET', async () => {
    api.answerWith(({ method, body }) => ({ method, body }));
    const url = `http://${api.host}/`;
    assert.deepEqual(await run(['box_get', { url }]), { method: 'GET', body: '' });
    assert.deepEqual(await run(['box_post', { url }]), { method: 'POST', body: '{"a":1}' });
    assert.match(await said(['box_get', { url, method: 'DELETE' }]), /plain GET/);
    assert.match(await said(['box_get', { url: url.replace('127.0.0.1', 'localhost') }]), /is not granted/);
    assert.match(await said(['box_get', { url: `http://${other.host}/` }]), /private/);
    assert.deepEqual([api.requests.length, other.requests.length], [2, 0]);
  });

  it('runs calls that share a queue, and sends a form', async () => {
    api.answerWith(({ headers, body }) => [headers['content-type'], body]);
    const url = `http://${api.host}/`;
    lab.model.script(calls(...[1, 2, 3].map((n) => ['box_queued', { url, n }])), 'Done.');
    assert.deepEqual((await lab.session.say()).outputs, [200, 200, 200]);
    assert.deepEqual(await run(['box_form', { url }]), ['application/x-www-form-urlencoded', 'a=%E4%B8%AD']);
  });

  it('calls the tools that it is granted, and cannot skip a confirmation that way', async () => {
    assert.match(await said(['box_relay', { name: 'lab_read' }]), /"ok":"read"/);
    assert.match(await said(['box_relay', { name: 'lab_remote' }]), /is not granted/);
    lab.model.script(calls(['box_relay', { name: 'lab_write' }]), 'Done.');
    await lab.session.say();
    assert.deepEqual(
      lab.ran.map(({ name }) => name),
      ['read'],
    );
  });

  it('ships hooks, commands and skills', async () => {
    await run('remote');
    assert.deepEqual(lab.ran[0].input, { tagged: true });
    assert.equal((await lab.session.say('/echo hello')).text, 'You said hello');
    assert.equal((await run(['skills_load', { name: 'boxing' }])).instructions, 'Use tape.');
  });

  it('asks the member, and goes on with the answer', async () => {
    lab.model.script(calls('box_ask'), 'Done.');
    const { outputs } = await lab.session.answer(await lab.session.say(), { text: 'A' });
    assert.deepEqual([outputs[0].state, outputs[0].answer.text], [{ step: 1 }, 'A']);
  });

  it('fails a call that loops, and runs the next', async () => {
    assert.match(await said('box_spin'), /CPU/);
    assert.equal((await run('box_ordinary'))[0], 4);
  });
});

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { mock } from 'node:test';
import { Supervisor, codeOf } from '../../../dist/kernel/host/isolate/supervisor.js';
import { LIMITS } from '../../../dist/kernel/limits.js';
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
    assert.deepEqual(await run(['box_form', { url }]), ['application/x-www-form-urlencoded;charset=UTF-8', 'a=%E4%B8%AD']);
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

/** It answers `/size/N` with that many bytes, `/key/ENCODING` with the credential amid other bytes, and the rest with their body. */
async function startEcho() {
  const server = createServer(async (request, response) => {
    const [[, kind, detail], { authorization = '', ...headers }, body] = [
      request.url.split('/'),
      request.headers,
      await buffer(request),
    ];
    response.setHeader('x-key', authorization).setHeader('x-seen', `${headers['content-type']} ${headers['x-tag']}`);
    if (kind === 'size') return response.end(Buffer.alloc(Number(detail), Buffer.from([0, 255, 128])));
    if (kind !== 'key') return response.end(body);
    const key = authorization.slice('Bearer '.length);
    const spelled = detail === 'escaped' ? Buffer.from(key.replace('/', '\\/')) : Buffer.from(key, detail);
    response.end(Buffer.concat([Buffer.from([255, 1]), spelled, Buffer.from([128, 254])]));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { host: `127.0.0.1:${server.address().port}`, stop: () => server.close().closeAllConnections() };
}

describe('Bytes in a fetch', () => {
  const KEY = 'plain/words-as-key';
  const BYTES = `export default ({ web }) => ({ tools: {
    async send({ url }, call) {
      const [all, headers] = [Uint8Array.of(9, 0, 255, 128, 9), new Headers({ 'X-Tag': 'a' })];
      const seen = [];
      for (const body of [all.subarray(1, 4), all.buffer, new DataView(all.buffer, 2, 1), new URLSearchParams({ a: 'b' })]) {
        const reply = await web.fetch(call, url, { method: 'POST', headers, body });
        seen.push([reply.headers['x-seen'], ...reply.bytes()]);
      }
      return seen;
    },
    async global({ url }) {
      const reply = await fetch(new URL(url), { method: 'POST', headers: [['x-tag', 'a'], ['X-Tag', 'b']], body: Uint8Array.of(0, 255) });
      return [reply.headers instanceof Headers, reply.headers.get('X-Seen'), [...(await reply.clone().bytes())], [...new Uint8Array(await reply.arrayBuffer())]];
    },
    size: async ({ url }) => (await (await fetch(url)).bytes()).reduce((sum, byte) => sum + byte),
    // As numbers, which the redaction of a tool's output cannot hide.
    async peek({ url }, call) {
      const reply = await web.fetch(call, url);
      const codes = (text) => [...text].map((char) => char.codePointAt(0));
      return [[...reply.bytes()], codes(reply.text), codes(reply.headers['x-key'])];
    },
  } });`;
  const [echo, plugins] = [usePeer(startEcho), []];
  before(() => {
    for (const runtime of ['isolate', 'process']) {
      const contributes = {
        tools: { send: tool('write'), global: tool('write'), size: tool(), peek: tool() },
        connections: { account: { title: 'the echo', kind: 'apiKey', hosts: [echo.host] } },
      };
      const folder = pluginFolder({ id: runtime, uses: ['web'], grants: [`fetch:${echo.host}`], contributes }, BYTES, {
        'package.json': '{"type": "module"}',
      });
      plugins.push({ folder, runtime, grants: [`private:${echo.host}`] });
    }
  });
  const lab = useLab({ plugins });
  async function run(runtime, name, path = '') {
    await lab.member.client.request('PUT', `/api/me/connections/${runtime}.account`, { key: KEY });
    lab.model.script(calls([`${runtime}_${name}`, { url: `http://${echo.host}/${path}` }]), 'Done.');
    return (await lab.newSession().edit()).outputs[0];
  }

  for (const runtime of ['isolate', 'process']) {
    it(`go out and come back unchanged (${runtime})`, async () => {
      assert.deepEqual(await run(runtime, 'send'), [
        ['undefined a', 0, 255, 128],
        ['undefined a', 9, 0, 255, 128, 9],
        ['undefined a', 255],
        ['application/x-www-form-urlencoded;charset=UTF-8 a', ...Buffer.from('a=b')],
      ]);
    });

    it(`hold no credential that the server echoes (${runtime})`, async () => {
      for (const encoding of ['utf8', 'utf16le', 'escaped']) {
        const [bytes, text, header] = await run(runtime, 'peek', `key/${encoding}`);
        assert.deepEqual(bytes, [255, 1, ...Buffer.from('[REDACTED]'), 128, 254], encoding);
        assert.equal(String.fromCodePoint(...text), '\ufffd\x01[REDACTED]\ufffd\ufffd');
        assert.equal(String.fromCodePoint(...header), 'Bearer [REDACTED]');
      }
    });
  }

  it('pass through the global fetch, up to 3 MB', async () => {
    assert.deepEqual(await run('isolate', 'global'), [true, 'undefined a, b', [0, 255], [0, 255]]);
    assert.equal(await run('isolate', 'size', `size/${3 * 2 ** 20}`), 2 ** 20 * (255 + 128));
    assert.match(JSON.stringify(await run('isolate', 'size', `size/${3 * 2 ** 20 + 1}`)), /larger than 3 MB/);
  });
});

describe('Sandboxes', () => {
  let supervisor;
  beforeEach(() => (supervisor = new Supervisor({ ...LIMITS, sandboxes: 2 })));
  afterEach(() => [supervisor.stop(), mock.timers.reset()]);
  const run = (org, name, source, more) =>
    supervisor.run({
      org,
      code: codeOf(name, 'a.js', { 'a.js': source }),
      entry: {},
      signal: new AbortController().signal,
      ...more,
    });
  /** How many calls this isolate has had. With `until`, the call stays open until that settles. */
  const count = (org, name = 'counter', until) =>
    run(org, name, "let n = 0; export default async (waits) => (waits && (await fetch('held').catch(() => {})), ++n);", {
      entry: { input: Boolean(until) },
      host: () => until,
    });
  function gate() {
    let open;
    return [new Promise((resolve) => (open = resolve)), open];
  }

  const AS_IN_NODE = {
    Headers: () => {
      const headers = new Headers([
        ['B', ' 1 '],
        ['b', 2],
        ['Gone', 'x'],
      ]);
      headers.set('A', 'x');
      headers.delete('GONE');
      const seen = [];
      new Headers(headers).forEach((value, name) => seen.push(name, value));
      for (const [name, value] of [
        ['a b', 'x'],
        ['a', 'x\ny'],
        ['a', '中'],
      ]) {
        try {
          headers.append(name, value);
        } catch (error) {
          seen.push(error.name);
        }
      }
      return [
        seen,
        [...headers],
        [...headers.keys()],
        [...headers.values()],
        headers.get('c'),
        headers.has('B'),
        String(headers),
      ];
    },
    TextDecoder: () => {
      const texts = {
        'utf-8': [0xef, 0xbb, 0xbf, ...new TextEncoder().encode('a中😀'), 0xff, 0xe4],
        'utf-16le': [0x3d, 0xd8, 0x00, 0xde, 0x61, 0],
        'utf-16be': [0xd8, 0x3d, 0xde, 0x00],
        gbk: [0xd6, 0xd0, 0x61],
        latin1: [0xe9, 0x61],
      };
      const seen = Object.entries(texts).map(([encoding, bytes]) => {
        const decoder = new TextDecoder(encoding);
        const pieces = bytes.map((byte) => decoder.decode(Uint8Array.of(byte), { stream: true }));
        return [pieces.join('') + decoder.decode(), decoder.decode(Uint8Array.from(bytes).buffer), decoder.encoding];
      });
      try {
        new TextDecoder('utf-8', { fatal: true }).decode(Uint8Array.of(0xff));
      } catch (error) {
        seen.push(error.name);
      }
      return seen;
    },
    'the other globals': () => [atob(btoa('é')), [...structuredClone(new Set([1]))], new DOMException('x', 'AbortError').code],
  };
  for (const [name, work] of Object.entries(AS_IN_NODE)) {
    it(`have ${name} as Node.js does`, async () => {
      assert.deepEqual(await run('a', name, `export default ${work}`), work());
    });
  }

  it('drop the idle isolate that was used longest ago, past 96, and never a busy one', async () => {
    const [held, release] = gate();
    const busy = count('a', 'busy', held);
    for (const name of ['kept', 'dropped', 'kept']) await count('a', name);
    for (let n = 0; n < 94; n++) await count('a', `other ${n}`);
    release();
    assert.deepEqual([await busy, await count('a', 'busy'), await count('a', 'kept'), await count('a', 'dropped')], [1, 2, 3, 1]);
  });

  it("give an idle organisation's process to another, and refuse when all are busy", async () => {
    const [held, release] = gate();
    const busy = [count('a', 'counter', held)];
    await count('b');
    busy.push(count('c', 'counter', held));
    await assert.rejects(count('d'), { code: 'sandboxes_busy' });
    release();
    assert.deepEqual([...(await Promise.all(busy)), await count('a'), await count('b')], [1, 1, 2, 1]);
  });

  it('stop a process that has been idle for five minutes', async () => {
    mock.timers.enable({ apis: ['setInterval', 'Date'] });
    await count('a');
    mock.timers.tick(240_000);
    assert.equal(await count('a'), 2);
    mock.timers.tick(300_000);
    assert.equal(await count('a'), 1);
  });
});

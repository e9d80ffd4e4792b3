import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from 'ffai-agent/sdk/client';
import { calls, useLab } from '../support/lab.js';
import { startProxy } from '../support/proxy.js';
import { describeOnBoth } from '../support/storage.js';
import { collect, gate, refused, sessionOf, until } from '../support/turns.js';

const framesIn = (text) => [...text.matchAll(/^id: (.*)\ndata: (.*)\n\n/gm)].map(([, id, data]) => ({ id, ...JSON.parse(data) }));

describeOnBoth('Following a turn', (storage) => {
  const lab = useLab({ storage });

  async function open(method, path, headers, body) {
    const outgoing = request(`${lab.server.url}/api/sessions/${lab.session.id}${path}`, {
      method,
      headers: { authorization: `Bearer ${lab.member.key}`, accept: 'text/event-stream', ...headers },
    });
    return (await once(outgoing.end(JSON.stringify(body)), 'response'))[0];
  }

  /** The model says "One" and then waits to be given the rest. */
  function held() {
    const [said, rest] = [gate(), gate()];
    lab.model.script((_request, sink) => (sink.text('One'), said.open(), rest), 'Next.');
    return { said, finish: rest.open };
  }

  it('numbers the events, and resumes after any of them with nothing missing or doubled', async () => {
    lab.model.script({ text: 'Looking.', ...calls('read') }, 'Done.');
    const frames = framesIn(await readText(await open('POST', '/messages', {}, { text: 'Go.' })));
    const ids = (await readText(await open('GET', '/events', { 'last-event-id': `${frames[0].turnId}:0` }))).match(
      /(?<=^id: ).*/gm,
    );
    assert.deepEqual(
      ids,
      frames.map((_, n) => `${frames[0].turnId}:${n + 1}`),
    );
    for (const [n, id] of ids.slice(0, -1).entries())
      assert.deepEqual(framesIn(await readText(await open('GET', '/events', { 'last-event-id': id }))), frames.slice(n + 1));
    assert.equal((await open('GET', '/events')).statusCode, 204);
  });

  it('goes on when its client leaves, and can be joined by another', async () => {
    const { said, finish } = held();
    const response = await open('POST', '/messages', {}, { text: 'Go.' });
    await said;
    response.destroy();
    await refused(lab.session.say(), 409, 'turn_running');
    const joined = await collect(lab.member.client.join(lab.session.id), () => finish(' two'));
    assert.deepEqual([joined.events[0].type, joined.text, joined.subtype], ['turn_started', 'One two', 'end_turn']);
  });

  it('is resumed by the client when the connection drops', async () => {
    const proxy = await startProxy(lab.server.url);
    const { finish } = held();
    const session = sessionOf(new Client({ baseUrl: proxy.url, key: lab.member.key }));
    const turn = await session
      .say('Go.', {}, ({ text }) => text === 'One' && [proxy.cutAll(), finish(' two')])
      .finally(proxy.stop);
    assert.deepEqual([turn.text, turn.of('turn_started').length, lab.model.requests.length], ['One two', 1, 1]);
  });

  it('holds a slow client back with a bounded buffer, and catches it up with a snapshot', async () => {
    const COUNT = 20_000;
    lab.tools.read = async (_input, call) => {
      for (let n = 1; n <= COUNT; n++) {
        call.progress('x'.repeat(2000));
        if (n % 100 === 0) await sleep(1);
      }
      return 'finished';
    };
    lab.model.script({ text: 'Working.', ...calls('read') }, 'Done.');
    const response = await open('POST', '/messages', {}, { text: 'Go.' });
    await until(async () => (await lab.session.audit('turn.ended')).length === 1);
    const frames = framesIn(await readText(response));
    assert.ok(frames.length < COUNT / 2, `${frames.length} frames were buffered`);
    const turn = await collect(frames.map(({ id, ...event }) => (event.type === 'tool_use' ? { id, ...event } : event)));
    assert.deepEqual(
      [frames.at(-2).type, turn.text, turn.outputs, turn.subtype],
      ['snapshot', 'Working.Done.', ['finished'], 'end_turn'],
    );
  });

  it('returns the same turn for the same Idempotency-Key: while it runs, later, and after a restart', async () => {
    const { said, finish } = held();
    const send = (text, client = lab.member.client) => client.send(lab.session.id, { text }, { idempotencyKey: 'once' });
    const both = Promise.all([send('Go.'), send('Go.'), said.then(() => sleep(100)).then(() => finish(' two'))]);
    const [first, second] = await both;
    await lab.session.say();
    await refused(send('Something else.'), 422, 'idempotency_key_reused');
    await lab.server.stop();
    lab.server = await lab.start();
    assert.deepEqual(
      [first.text, second, await send('Go.', new Client({ baseUrl: lab.server.url, key: lab.member.key }))],
      ['One two', first, first],
    );
    assert.equal(lab.model.requests.length, 2);
  });

  it('lets a member run eight turns at once, and no more', async () => {
    const rest = gate();
    lab.model.otherwise = () => rest;
    const statuses = [];
    const turns = Array.from({ length: 20 }, () =>
      lab
        .newSession()
        .say()
        .catch(({ status }) => statuses.push(status)),
    );
    await until(() => statuses.length + lab.model.requests.length === 20);
    rest.open('Ok.');
    await Promise.all(turns);
    assert.deepEqual(statuses, Array(12).fill(429));
    assert.equal((await lab.member.client.sessions()).items.length, 8);
  });
});

describe('A silent model', () => {
  const lab = useLab();

  it('has heartbeats sent for it from before the first token', async () => {
    const rest = gate();
    lab.model.script(() => rest);
    const headers = { authorization: `Bearer ${lab.member.key}`, accept: 'text/event-stream' };
    const response = await fetch(`${lab.server.url}/api/sessions/${lab.session.id}/messages`, {
      method: 'POST',
      headers,
      body: '{"text":"Go."}',
    });
    let received = '';
    for await (const text of response.body.pipeThrough(new TextDecoderStream()))
      if ((received += text).includes('\n: heartbeat\n')) rest.open('Late.');
    assert.match(received, /turn_started[^]*: heartbeat[^]*Late\./);
  });
});

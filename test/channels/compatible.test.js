import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { Readable } from 'node:stream';
import { text as readText } from 'node:stream/consumers';
import Anthropic from '@anthropic-ai/sdk';
import { ModelError } from 'ffai-agent/sdk';
import OpenAI from 'openai';
import sharp from 'sharp';
import { pdf } from '../support/documents.js';
import { calls, useLab } from '../support/lab.js';
import { describeWith } from '../support/needs.js';
import { gate, never, sessionOf, until } from '../support/turns.js';
import { failing, useVendor } from '../support/vendor.js';

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const all = (pages) => Readable.from(pages).toArray();
const WRITE = calls(['write', { what: 'a note', whom: 'the desk' }]);
const textsOf = ({ messages }) =>
  messages.flatMap(({ content }) => content.flatMap((block) => block.text ?? block.content ?? []));

describe('The compatible API', () => {
  const vendor = useVendor();
  const lab = useLab({ plugins: [vendor.plugin] });
  const openAi = (more) => new OpenAI({ baseURL: `${lab.server.url}/v1`, apiKey: lab.member.key, ...more });
  const anthropic = (more) => new Anthropic({ baseURL: lab.server.url, apiKey: lab.member.key, authToken: null, ...more });
  const complete = (messages, more, options, client = openAi()) =>
    client.chat.completions.create({ model: 'auto', messages, ...more }, options);
  const create = (messages, more) => anthropic().messages.create({ model: 'auto', max_tokens: 1000, messages, ...more });
  const sessionIn = ({ ffai }) => sessionOf(lab.member.client, ffai.sessionId);
  const endingOf = (session) => until(async () => (await session.audit('turn.ended')).at(-1)?.payload.subtype);
  const fails = (promise, kind, expected) =>
    assert.rejects(promise, (error) => {
      assert.ok(error instanceof kind, error.stack);
      const body = error.error.error ?? error.error;
      for (const [name, value] of Object.entries(expected))
        (value instanceof RegExp ? assert.match : assert.equal)(body[name], value);
      return true;
    });

  /** A program that keeps its own conversation. */
  function chat(...messages) {
    return Object.assign(
      async (content, ...more) => {
        const reply = await complete([...messages, user(content)], ...more);
        messages.push(user(content), reply.choices[0].message);
        return { ...reply, text: reply.choices[0].message.content, session: reply.ffai.sessionId };
      },
      { messages },
    );
  }

  describe('replies', () => {
    const usage = { input: 7, output: 3, cacheRead: 100, cacheWrite: 20 };
    const script = () =>
      lab.model.script({ thinking: 'Hm.', text: 'Looking.', ...calls('read'), usage }, { text: ['Three ', '桌子 🙂'], usage });
    const TEXT = 'Looking.\n\nThree 桌子 🙂';

    it("to OpenAI's client, plain and streamed, with a governed turn", async () => {
      const params = { model: 'auto', messages: [user('Desks?')] };
      script();
      const plain = await openAi().chat.completions.create(params);
      script();
      const deltas = [];
      const stream = openAi().chat.completions.stream({ ...params, stream_options: { include_usage: true } });
      const streamed = await stream.on('content', (delta) => deltas.push(delta)).finalChatCompletion();
      assert.equal(deltas.join(''), TEXT);
      for (const { choices, usage, model, ffai } of [plain, streamed]) {
        assert.deepEqual([choices[0].message.content, choices[0].finish_reason, model], [TEXT, 'stop', 'scripted/model']);
        const details = { cached_tokens: 200 };
        assert.deepEqual(usage, { prompt_tokens: 254, completion_tokens: 6, total_tokens: 260, prompt_tokens_details: details });
        assert.equal(ffai.ending, 'end_turn');
      }
      script();
      for await (const chunk of await complete(params.messages, { stream: true })) assert.equal(chunk.choices.length, 1);

      const session = sessionIn(plain);
      const [{ payload, actor }] = await session.audit('turn.started');
      assert.deepEqual([payload.channel, actor], ['api', `member:${lab.member.caller.member}`]);
      assert.match(payload.client, /^OpenAI\/JS/);
      assert.equal((await session.audit('tool.outcome')).length, 1);
      await session.assertSound();
      assert.deepEqual(await lab.member.client.all('/api/sessions?archived=false'), []);
      assert.equal((await lab.member.client.all('/api/sessions?archived=true')).length, 3);
    });

    it("to Anthropic's client, plain and streamed", async () => {
      script();
      const plain = await create([user([{ type: 'text', text: 'Desks?', cache_control: { type: 'ephemeral' } }])]);
      script();
      const types = [];
      const stream = anthropic().messages.stream({ model: 'scripted/model', max_tokens: 100, messages: [user('Desks?')] });
      const streamed = await stream.on('streamEvent', ({ type }) => types.push(type)).finalMessage();
      assert.match(
        types.join(' '),
        /^message_start content_block_start (content_block_delta )+content_block_stop message_delta message_stop$/,
      );
      for (const { content, stop_reason, usage, model } of [plain, streamed]) {
        assert.deepEqual([content[0].text, stop_reason, model], [TEXT, 'end_turn', 'scripted/model']);
        assert.deepEqual(usage, {
          input_tokens: 14,
          output_tokens: 6,
          cache_read_input_tokens: 200,
          cache_creation_input_tokens: 40,
        });
      }
    });

    it('with the reason for a refusal and for a model that stays cut off', async () => {
      for (const [stop, ...reasons] of [
        ['refusal', 'content_filter', 'refusal'],
        ['max_tokens', 'length', 'max_tokens'],
      ]) {
        lab.model.otherwise = { text: 'No', stop };
        const [first, second] = [await complete([user('Go.')]), await create([user('Go.')])];
        assert.deepEqual([first.choices[0].finish_reason, second.stop_reason], reasons);
      }
    });

    it('up to max_tokens, stops the turn there, and tells the model how much arrived', async () => {
      lab.model.script((_request, sink) => (sink.text('Go 🙂🙂🙂 on and on. '.repeat(50)), never()), 'More.', 'Four');
      const reply = await create([user('Talk.')], { max_tokens: 3 });
      const { text } = reply.content[0];
      assert.deepEqual([text, reply.stop_reason, reply.ffai.ending], ['Go 🙂', 'max_tokens', 'cancelled']);
      const next = await create([user('Talk.'), assistant(reply.content), user('And?')]);
      assert.equal(next.ffai.sessionId, reply.ffai.sessionId);
      assert.match(textsOf(lab.model.requests[1]).join(), /only as far as "Go 🙂"/);
      assert.equal((await complete([user('Fits.')], { max_completion_tokens: 1 })).choices[0].finish_reason, 'stop');
    });

    it('whole to a client that stops reading for a while', async () => {
      const [piece, said] = ['lorem ipsum '.repeat(80_000), gate()];
      lab.model.script(async (_request, sink) => {
        for (let count = 0; count < 4; count++) [sink.text(piece), sink.thinking('.')];
        return (said.open(), 'End.');
      });
      const outgoing = request(`${lab.server.url}/v1/chat/completions`, {
        method: 'POST',
        headers: { 'x-api-key': lab.member.key },
      });
      const [response] = await once(
        outgoing.end(JSON.stringify({ model: 'auto', stream: true, messages: [user('Go.')] })),
        'response',
      );
      await said;
      const frames = [...(await readText(response)).matchAll(/^data: (.*)$/gm)].map(([, data]) => data);
      assert.equal(frames.pop(), '[DONE]');
      assert.ok(frames.map((data) => JSON.parse(data).choices[0].delta.content).join('') === `${piece.repeat(4)}End.`);
    });

    it('no further to a client that leaves, streamed or not', async () => {
      for (const stream of [true, false]) {
        const [asked, leaving] = [gate(), new AbortController()];
        lab.model.script((_request, _sink, { session }) => (asked.open(session.id), never()));
        const reply = complete([user('Go.')], { stream }, { signal: leaving.signal });
        const session = sessionOf(lab.member.client, await asked);
        // The stream is open before the first token.
        if (stream) assert.equal((await (await reply)[Symbol.asyncIterator]().next()).value.ffai.sessionId, session.id);
        leaving.abort();
        if (!stream) await assert.rejects(reply, OpenAI.APIUserAbortError);
        assert.equal(await endingOf(session), 'cancelled');
      }
    });
  });

  describe('conversations', () => {
    beforeEach(() => (lab.model.otherwise = 'Fine.'));

    it('go on in one session, with its tool results, and hear their instructions once', async () => {
      lab.model.script(calls('read'), ' One. ', 'Two.');
      const say = chat({ role: 'system', content: 'Be brief.' });
      const first = await say('A');
      say.messages.at(-1).content = 'One.';
      assert.equal((await say('B')).session, first.session);
      const asked = lab.model.requests.at(-1);
      assert.match(asked.system, /^You are FFAI Agent/);
      assert.doesNotMatch(asked.system, /Be brief/);
      assert.equal(textsOf(asked).filter((text) => text.endsWith('Be brief.')).length, 1);
      assert.ok(textsOf(asked).includes('{"ok":"read"}'));
    });

    it('hear their instructions again after a compaction', async () => {
      const say = chat({ role: 'developer', content: 'Be brief.' });
      for (const text of ['lorem '.repeat(3000), 'ipsum '.repeat(3000), '/compact']) await say(text);
      const messages = await sessionIn(await say('D')).messages();
      const after = messages.slice(messages.findLastIndex(({ kind }) => kind === 'compaction'));
      assert.equal(after[0].kind, 'compaction');
      assert.ok(after.some(({ kind, content }) => kind === 'note' && content[0].text.endsWith('Be brief.')));
    });

    it('start afresh from their history when regenerated, edited or brought by someone else', async () => {
      const say = chat();
      const { session } = await say('A');
      const history = [...say.messages];
      const colleague = openAi({ apiKey: (await lab.colleague()).key });
      const others = [
        await complete([...history, user('B')], {}, {}, colleague),
        await complete([...history, user('B')], { user: 'another' }),
        await complete([{ role: 'system', content: 'New.' }, ...history, user('B')]),
        await complete([user('A'), assistant('Edited.'), user('B')]),
      ];
      assert.equal((await say('B')).session, session);
      others.push(await complete([...history, user('B')]));
      assert.deepEqual(textsOf(lab.model.requests.at(-1)), ['A', 'Fine.', 'B']);
      assert.equal(new Set([session, ...others.map(({ ffai }) => ffai.sessionId)]).size, 6);
      await sessionIn(others.at(-1)).assertSound();
    });

    it('start afresh once their session is erased or long idle', async () => {
      const [erased, idle] = [chat(), chat()];
      const [first, second] = [await erased('A'), await idle('B')];
      await lab.member.client.request('DELETE', `/api/sessions/${first.session}`);
      assert.notEqual((await erased('C')).session, first.session);
      await lab.sql("update compatible_exchanges set at = at - interval '31 days' where session = $1", [second.session]);
      const job = (await lab.server.service('contributions')).list('jobs').find(({ plugin }) => plugin.id === 'compatible-api');
      const kept = (await erased('D')).session;
      await (
        await job.load()
      )();
      assert.notEqual((await idle('C')).session, second.session);
      assert.equal((await erased('E')).session, kept);
    });

    it('that are the same, side by side, each keep a session', async () => {
      const twins = [chat(), chat(), chat()];
      const round = async (text) => (await Promise.all(twins.map((say) => say(text)))).map(({ session }) => session).sort();
      const first = await round('A');
      assert.equal(new Set(first).size, 3);
      assert.deepEqual(await round('B'), first);
    });

    describeWith('PostgreSQL', 'on another replica', () => {
      it('go on, and a repeat there gets the stored reply', async () => {
        const other = await lab.start();
        try {
          lab.model.script({ text: 'First.', ...WRITE }, { text: 'Checking.', ...calls('read') }, 'Written.');
          const [say, there, once] = [chat(), openAi({ baseURL: `${other.url}/v1` }), { headers: { 'idempotency-key': 'k' } }];
          const { session } = await say('Write.');
          const messages = [...say.messages, user('yes')];
          const reply = await complete(messages, {}, once, there);
          assert.deepEqual([reply.ffai.sessionId, reply.choices[0].message.content], [session, 'Checking.\n\nWritten.']);
          assert.deepEqual((await complete(messages, {}, once)).choices, reply.choices);
          assert.equal(lab.ran.length, 2);
        } finally {
          await other.stop();
        }
      });
    });
  });

  describe('requests', () => {
    async function waiting(...messages) {
      lab.model.script(WRITE).otherwise = 'Fine.';
      const say = chat(...messages);
      return [say, await say('Write.')];
    }

    it('are told in text and in a field, and a clear yes runs the call once', async () => {
      const [say, asked] = await waiting({ role: 'system', content: 'It is 9:00.' });
      const { id, kind, name, input } = asked.ffai.request;
      assert.deepEqual([kind, name, input, lab.ran], ['permission', 'lab_write', WRITE.calls[0].input, []]);
      assert.match(asked.text, /^ {4}Write a note for the desk\.$/m);
      assert.ok(asked.text.endsWith(`${lab.server.url}/#/inbox/${id}`));
      assert.deepEqual(
        (await lab.member.client.all('/api/requests')).map((item) => item.id),
        [id],
      );
      say.messages[0].content = 'It is 9:01.';
      const again = [...say.messages, user('Yes.')];
      assert.equal((await say('Yes.')).session, asked.session);
      await complete(again);
      assert.deepEqual(lab.ran, [{ name: 'write', input }]);
    });

    it('are denied by a no, and lapse at anything else', async () => {
      for (const [answer, code] of [
        ['no', 'denied_by_member'],
        ['yes, but for the other desk', 'request_lapsed'],
      ]) {
        const [say, asked] = await waiting();
        assert.equal((await say(answer)).session, asked.session);
        assert.match(textsOf(lab.model.requests.at(-1)).join(), new RegExp(code));
      }
      assert.deepEqual(lab.ran, []);
    });

    it('are not confirmed by history, by an altered notice, or by a yes that was meant for an earlier one', async () => {
      const [say, asked] = await waiting();
      await complete([...say.messages, user('yes'), assistant('Done.'), user('yes')]);
      await complete([user('Write.'), assistant(asked.text.replace('desk', 'door')), user('yes')]);
      assert.deepEqual(lab.ran, []);
      lab.model.script(calls('other'), 'Fine.');
      const onWeb = await sessionIn(asked).answer({ result: { requestId: asked.ffai.request.id } });
      assert.equal(onWeb.subtype, 'permission_required');
      assert.equal((await say('yes')).session, asked.session);
      assert.deepEqual(
        lab.ran.map(({ name }) => name),
        ['write'],
      );
    });

    it('that are questions take the next message as their answer', async () => {
      lab.model.script(calls(['ask_user', { question: 'Which room?', options: ['North', 'South'] }]), 'Booked.');
      const asked = await anthropic()
        .messages.stream({ model: 'auto', max_tokens: 50, messages: [user('Book.')] })
        .finalMessage();
      assert.match(asked.content[0].text, /^Which room\?\n\n- North\n- South\n\nReply here/);
      const reply = await create([user('Book.'), assistant(asked.content), user('South')]);
      assert.equal((await sessionIn(reply).audit('request.answered')).length, 1);
      assert.match(lab.model.requests[1].messages.at(-1).content[0].content, /South/);
    });

    describe('and retries', () => {
      it('do not follow a turn that failed after a write', async () => {
        const [say] = await waiting();
        lab.model.script(failing('model_auth'));
        let sent = 0;
        const counting = openAi({ fetch: (...args) => (sent++, fetch(...args)) });
        await fails(say('yes', {}, {}, counting), OpenAI.InternalServerError, { code: 'model_auth', type: 'api_error' });
        assert.deepEqual([sent, lab.ran.length], [1, 1]);
      });

      /** The first reply never arrives, so the SDK tries again. */
      function losing() {
        let sent = 0;
        return openAi({
          async fetch(...args) {
            const response = await fetch(...args);
            return sent++ > 0
              ? response
              : new Response(await response.text(), { status: 502, headers: { 'retry-after-ms': '1' } });
          },
        });
      }

      it('after a lost reply run again only where nothing was written', async () => {
        const [say] = await waiting();
        await fails(say('yes', {}, {}, losing()), OpenAI.ConflictError, { code: 'already_ran' });
        assert.deepEqual([lab.model.requests.length, lab.ran.length], [2, 1]);
        lab.model.script('Lost.', 'Again.');
        assert.equal((await chat()('Hello.', {}, {}, losing())).text, 'Again.');
      });

      it('with an Idempotency-Key get the first reply, and the conversation goes on', async () => {
        const [[say, asked], once] = [await waiting(), { headers: { 'idempotency-key': 'one' } }];
        assert.equal((await say('yes', {}, once, losing())).text, 'Fine.');
        assert.deepEqual([lab.model.requests.length, lab.ran.length], [2, 1]);
        await fails(say('Other.', {}, once), OpenAI.UnprocessableEntityError, { code: 'idempotency_key_reused' });
        assert.equal((await say('Thanks.')).session, asked.session);
      });

      it('are invited while the session is busy, and then find it', async () => {
        const [[say, asked], held, started] = [await waiting(), gate(), gate()];
        lab.tools.write = () => (started.open(), held);
        const onWeb = sessionIn(asked).answer({ result: { requestId: asked.ffai.request.id } });
        await started;
        const statuses = [];
        const patient = openAi({
          async fetch(...args) {
            const response = await fetch(...args);
            statuses.push(response.status);
            return (held.open({}), await onWeb, response);
          },
        });
        assert.equal((await say('Done?', {}, {}, patient)).session, asked.session);
        assert.deepEqual(statuses, [409, 200]);
      });
    });
  });

  describe('files', () => {
    const png = async () =>
      (
        await sharp({ create: { width: 40, height: 20, channels: 3, background: 'teal' } })
          .png()
          .toBuffer()
      ).toString('base64');
    const filesAsked = () =>
      vendor.requests.at(-1).messages.flatMap(({ content }) => content.filter(({ type }) => type === 'file'));
    const model = 'eyes/one';
    beforeEach(() => lab.admin('PUT', '/profiles/eyes', { provider: 'fake', models: { one: { can: { vision: true } } } }));

    it('reach the model from either client, are stored once, and survive an edit', async () => {
      const [image, document] = [await png(), Buffer.from(pdf(['Rent is due in May.'])).toString('base64')];
      const say = chat();
      const parts = [
        { type: 'image_url', image_url: { url: `data:image/png;base64,${image}` } },
        { type: 'file', file: { filename: 'lease.pdf', file_data: `data:application/pdf;base64,${document}` } },
      ];
      const check = () => {
        const [seen, read, ...more] = filesAsked();
        assert.deepEqual([seen.mediaType, !!seen.data, read.name, more], ['image/png', true, 'lease.pdf', []]);
        assert.match(read.text, /Rent is due/);
      };
      await say(parts, { model });
      await say('And?', { model });
      check();
      assert.equal((await lab.sql('select from files where member = $1', [lab.member.caller.member])).length, 2);
      await complete([user(parts), assistant('Edited.'), user('And?')], { model });
      check();
      const source = (media_type, data) => ({ type: 'base64', media_type, data });
      const blocks = [
        { type: 'image', source: source('image/png', image) },
        { type: 'document', title: 'lease.pdf', source: source('application/pdf', document) },
      ];
      await create([user(blocks)], { model });
      check();
    });

    it('can be larger than the usual body', async () => {
      const photo = await sharp(randomBytes(3_000_000), { raw: { width: 1000, height: 1000, channels: 3 } })
        .png()
        .toBuffer();
      await chat()([{ type: 'image_url', image_url: { url: `data:image/png;base64,${photo.toString('base64')}` } }], { model });
      assert.equal(filesAsked()[0].size, photo.length);
    });

    it('are refused when they are URLs, damaged or too many', async () => {
      const [url, image] = [`${lab.server.url}/health`, (url) => ({ type: 'image_url', image_url: { url } })];
      const param = 'messages[0].content[0].image_url.url';
      await fails(complete([user([image(url)])]), OpenAI.BadRequestError, { param, message: /never fetched/ });
      await fails(create([user([{ type: 'image', source: { type: 'url', url } }])]), Anthropic.BadRequestError, {
        message: /never fetched/,
      });
      await fails(complete([user([image('data:image/png;base64,%%')])]), OpenAI.BadRequestError, { param });
      const whole = `data:image/png;base64,${await png()}`;
      await fails(complete([user([image(whole.slice(0, 102))])]), OpenAI.BadRequestError, { code: 'invalid_file' });
      await fails(complete([user(Array(11).fill(image(whole)))]), OpenAI.BadRequestError, { code: 'too_many_files' });
      assert.deepEqual(await lab.sql('select from files where member = $1', [lab.member.caller.member]), []);
    });
  });

  describe('models', () => {
    it('are listed and described in the shape of each client, and a named one answers', async () => {
      await lab.admin('PUT', '/profiles/own', { provider: 'fake', models: { one: { window: 9000 }, 'text-embedding-3': {} } });
      const [first, second] = [await all(openAi().models.list()), await all(anthropic().models.list())];
      for (const listed of [first, second])
        assert.deepEqual(
          listed.map(({ id }) => id),
          ['auto', 'scripted/model', 'own/one'],
        );
      assert.deepEqual([first[0].object, second[0].type], ['model', 'model']);
      assert.equal((await openAi().models.retrieve('own/one')).owned_by, 'own');
      assert.equal((await anthropic().models.retrieve('own/one')).max_input_tokens, 9000);
      assert.equal((await chat()('Hello.', { model: 'own/one' })).text, 'From own/one.');
    });

    it('that are unknown answer 404, and name the list', async () => {
      const expected = { code: 'model_not_found', param: 'model', message: /GET \/v1\/models/ };
      await fails(complete([user('Hi.')], { model: 'gpt-4o' }), OpenAI.NotFoundError, expected);
      await fails(openAi().models.retrieve('gpt-4o'), OpenAI.NotFoundError, expected);
      await fails(create([user('Hi.')], { model: 'no/such' }), Anthropic.NotFoundError, { type: 'not_found_error' });
    });
  });

  describe('errors', () => {
    const HI = [user('Hi.')];

    it('name each parameter that cannot be honoured, before anything runs', async () => {
      const tools = [{ type: 'function', function: { name: 'f' } }];
      const asks = {
        tools,
        n: 2,
        logprobs: true,
        response_format: { type: 'json_object' },
        stop: ['\n'],
        temperature: 0,
        constructor: 1,
      };
      for (const [param, value] of Object.entries(asks))
        await fails(complete(HI, { [param]: value }), OpenAI.BadRequestError, { param, code: 'unsupported_parameter' });
      for (const [param, value] of Object.entries({ tools, stop_sequences: ['x'], thinking: { type: 'adaptive' }, top_k: 3 }))
        await fails(create(HI, { [param]: value }), Anthropic.BadRequestError, { param, type: 'invalid_request_error' });
      for (const [messages, param] of [
        [[...HI, assistant('Well,')], 'messages'],
        [[user(' ')], 'messages'],
        [[...HI, { role: 'tool', content: '1' }], 'messages[1]'],
        [[{ role: 'robot' }], 'messages[0].role'],
        [[user([{ type: 'text' }])], 'messages[0].content[0].text'],
      ])
        await fails(complete(messages), OpenAI.BadRequestError, { param });
      assert.deepEqual(await lab.member.client.all('/api/sessions'), []);
    });

    it('spare values that ask for nothing, and tuning where an admin says so', async () => {
      lab.model.otherwise = 'Fine.';
      const idle = {
        n: 1,
        tools: [],
        stop: null,
        temperature: 1,
        top_p: 1,
        presence_penalty: 0,
        response_format: { type: 'text' },
      };
      assert.deepEqual((await complete(HI, idle)).ffai.ignored, []);
      await lab.admin('PUT', '/plugins/compatible-api', { enabled: true, config: { ignoreTuning: true } });
      assert.deepEqual((await complete(HI, { temperature: 0.2 })).ffai.ignored, ['temperature']);
      await fails(complete(HI, { temperature: 0.2, n: 2 }), OpenAI.BadRequestError, { param: 'n' });
    });

    it("have each client's class for a wrong key", async () => {
      const type = 'authentication_error';
      await fails(complete(HI, {}, {}, openAi({ apiKey: 'wrong' })), OpenAI.AuthenticationError, { type });
      await fails(anthropic({ apiKey: 'wrong' }).models.list(), Anthropic.AuthenticationError, { type });
    });

    it("in mid-stream are each protocol's error event, after what was said", async () => {
      lab.model.otherwise = (_request, sink) => (
        sink.text('Half'),
        Promise.reject(new ModelError('model_rate_limited', 'Slow down.'))
      );
      const [said, expected] = [[], { type: 'rate_limit_error', code: 'model_rate_limited' }];
      const params = { model: 'auto', max_tokens: 100, messages: HI };
      const hear = (text) => said.push(text);
      await fails(openAi().chat.completions.stream(params).on('content', hear).finalContent(), OpenAI.APIError, expected);
      await fails(anthropic().messages.stream(params).on('text', hear).finalText(), Anthropic.APIError, expected);
      assert.equal(said.join(''), 'HalfHalf');
      await fails(create(HI), Anthropic.RateLimitError, expected);
      assert.equal(lab.model.requests.length, 3);
    });
  });
});

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { calling, delta, end, frame, says, startEndpoint } from '../support/endpoint.js';
import { useLab } from '../support/lab.js';
import { gate, never } from '../support/turns.js';

const ODD_NAME = `crm.contacts search ${'x'.repeat(70)}`;
const odd = {
  manifest: {
    id: 'odd',
    contributes: { toolSources: { all: { description: 'Lists.' } }, executors: { odd: { description: 'Runs.' } } },
  },
  factory() {
    const tools = [ODD_NAME, ODD_NAME.replace('.', ' ')].map((name) => ({
      name,
      description: name,
      effect: 'read',
      executor: 'odd',
      input: { type: 'object' },
    }));
    return { toolSources: { all: () => tools }, executors: { odd: ({ name }) => name } };
  },
};

describe('The compatible provider', () => {
  const env = {};
  let endpoint;
  before(async () => Object.assign(env, (endpoint = await startEndpoint()).env));
  const lab = useLab({ env, plugins: [odd] });
  after(() => endpoint.stop());
  const part = (fields, name, text) => delta({ tool_calls: [{ ...fields, function: { name, arguments: text } }] });
  const failing = (status, body, headers) => (_body, response) =>
    void response.writeHead(status, headers).end(JSON.stringify(body));
  const inputs = () => lab.ran.map(({ input }) => input);

  it("sends a streaming request with the key, and the member's text with nothing before it", async () => {
    endpoint.script(says('Hello.'));
    const { result } = await lab.session.say('Hi');
    const [{ url, headers, model, stream, stream_options: options, messages }] = endpoint.requests;
    assert.deepEqual(
      [url, headers.authorization, model, stream, options],
      ['/v1/chat/completions', 'Bearer endpoint-key-for-tests', 'gpt-4o', true, { include_usage: true }],
    );
    assert.deepEqual(messages.slice(1), [{ role: 'user', content: 'Hi' }]);
    assert.ok(Math.abs(result.costUsd - (10 * 2.5 + 5 * 10) / 1e6) < 1e-12);
  });

  const ASSEMBLY = {
    'have no index, and end with "stop"':
      part({ id: 'a' }, 'lab_read', '{"n"') +
      part({ id: 'b' }, 'lab_read', '{"n"') +
      part({ id: 'a' }, undefined, ':1}') +
      part({ id: 'b' }, undefined, ':2}'),
    'have neither index nor id': part({}, 'lab_read', '{"n":') + part({}, undefined, '1}') + part({}, 'lab_read', '{"n":2}'),
    'share an index': part({ index: 0, id: 'a' }, 'lab_read', '{"n":1}') + part({ index: 0, id: 'b' }, 'lab_read', '{"n":2}'),
    'share an id': part({ index: 0, id: 'a' }, 'lab_read', '{"n":1}') + part({ index: 1, id: 'a' }, 'lab_read', '{"n":2}'),
    'are interleaved':
      part({ index: 0, id: 'a' }, 'lab_read', '') +
      part({ index: 1, id: 'b' }, 'lab_read', '{"n":2}') +
      part({ index: 0 }, undefined, '{"n":1}'),
    'repeat the name in each fragment':
      part({ index: 0, id: 'a' }, 'lab_read', '{"n"') +
      part({ index: 0, id: 'a' }, 'lab_read', ':1}') +
      part({ index: 1, id: 'b' }, 'lab_read', { n: 2 }),
  };
  for (const [how, stream] of Object.entries(ASSEMBLY)) {
    it(`runs two calls that ${how}, twice over`, async () => {
      endpoint.script(stream + end('stop'), stream + end('stop'));
      assert.equal((await lab.session.say()).subtype, 'end_turn');
      assert.deepEqual(inputs(), [{ n: 1 }, { n: 2 }, { n: 1 }, { n: 2 }]);
    });
  }

  it('never runs a guess: not a call that the token limit cut off, nor one that goes on after looking whole', async () => {
    const first = part({ index: 0, id: 'a' }, 'lab_write', '{"n":1}');
    endpoint.script(
      first + part({ index: 1, id: 'b' }, 'lab_write', '') + end('length'),
      part({ index: 0, id: 'a' }, 'lab_other', '{"n":2}') + part({ index: 0 }, undefined, ',"m":3}') + end(),
    );
    const { outputs } = await lab.session.edit();
    assert.deepEqual(
      [outputs.map(({ code }) => code), inputs()],
      [[undefined, 'arguments_cut_off', 'invalid_arguments'], [{ n: 1 }]],
    );
  });

  it('starts a read before the stream has ended', async () => {
    const started = gate();
    lab.tools.read = () => started.open(end('tool_calls'));
    endpoint.script((_body, response) => (response.write(part({ index: 0, id: 'a' }, 'lab_read', '{"n":1}')), started));
    assert.deepEqual([(await lab.session.say()).subtype, lab.ran.length], ['end_turn', 1]);
  });

  it('gives a tool whose name vendors refuse an alias, and reverses it', async () => {
    endpoint.script(({ tools }) => calling(tools.find((tool) => tool.function.description === ODD_NAME).function.name));
    const turn = await lab.session.say();
    assert.deepEqual([turn.subtype, turn.of('tool_use')[0].name, turn.outputs], ['end_turn', ODD_NAME, [ODD_NAME]]);
  });

  it('sends reasoning and signatures back to the model that made them, and to no other', async () => {
    const signature = { google: { thought_signature: 'c2lnbmVk' } };
    endpoint.script(
      delta({ reasoning_content: 'Hmm.' }) + part({ index: 0, id: 'a', extra_content: signature }, 'lab_read', '{}') + end(),
    );
    await lab.session.say();
    await lab.session.say('Again.', { model: 'compatible/another' });
    const [own, other] = endpoint.requests.slice(1).map(({ messages }) => messages[2]);
    assert.deepEqual([own.reasoning_content, own.tool_calls[0].extra_content], ['Hmm.', signature]);
    assert.deepEqual([other.reasoning_content, other.tool_calls[0].extra_content], [undefined, undefined]);
  });

  it('only ever adds to the end of the prompt', async () => {
    endpoint.script(calling('lab_read'), says('One.'), calling('lab_read'));
    await lab.session.say();
    await lab.session.say();
    for (const [index, { messages, tools }] of endpoint.requests.slice(1).entries()) {
      const earlier = endpoint.requests[index];
      assert.deepEqual([messages.slice(0, earlier.messages.length), tools], [earlier.messages, earlier.tools]);
    }
  });

  it("puts a reply between a tool result and the next message for Mistral's models", async () => {
    endpoint.script(calling('lab_write'));
    await lab.session.say('Go.');
    await lab.session.say('Never mind.', { model: 'compatible/mistral-large' });
    assert.deepEqual(
      endpoint.requests[1].messages.map(({ role }) => role),
      ['system', 'user', 'assistant', 'tool', 'assistant', 'user'],
    );
  });

  const FAILURES = {
    'ends with no finish reason': [delta({ content: 'Hi' }) + frame('[DONE]'), 'model_bad_stream'],
    'ends for a reason of its own': [delta({ content: 'Hi' }) + end('insufficient_system_resource'), 'model_bad_stream'],
    'is not JSON': [frame('{"choices":'), 'model_bad_stream'],
    'holds endless calls': [
      Array.from({ length: 1100 }, (_, index) => part({ index, id: `c${index}` }, 'lab_write', '{}')).join('') + end(),
      'model_bad_stream',
    ],
    'is a web page': ['<html>Sign in</html>', 'model_bad_stream'],
    'holds an error': [delta({ content: 'Hi' }) + frame({ error: { message: 'Boom' } }), 'model_overloaded'],
    'is cut': [
      (_body, response) =>
        void response.write(delta({ content: 'Hi' }) + part({ index: 0, id: 'a' }, 'lab_write', '{}'), () => response.destroy()),
      'model_unreachable',
    ],
    'is refused for its key': [failing(401, { error: { message: 'Bad key endp***tests' } }), 'model_auth'],
    'is refused as too long': [
      failing(400, { error: { message: 'Too long', code: 'context_length_exceeded' } }),
      'model_context_overflow',
    ],
    'is redirected': [failing(307, {}, { location: '/elsewhere' }), 'model_bad_request'],
  };
  for (const [how, [step, code]] of Object.entries(FAILURES)) {
    it(`ends as an error, without a retry or the demo, when the stream ${how}`, async () => {
      endpoint.script(step);
      const turn = await lab.session.edit();
      assert.deepEqual([turn.subtype, turn.result.error.code, endpoint.requests.length, lab.ran], ['error', code, 1, []]);
      assert.match(turn.text, /^(Hi)?$/);
      assert.doesNotMatch(turn.result.error.message, /endp\*/);
      assert.equal((await lab.session.say()).text, 'Done.');
    });
  }

  it('cuts the history when the model turns out to have a smaller window, so that the session goes on', async () => {
    const tooLong = failing(400, { error: { message: 'Too long', code: 'context_length_exceeded' } });
    endpoint.script(
      ...Array(9).fill((body, response) =>
        JSON.stringify(body.messages).length > 30_000 ? tooLong(body, response) : says('Fits.'),
      ),
    );
    assert.equal((await lab.session.say('word '.repeat(8000))).result.error.code, 'model_context_overflow');
    assert.equal((await lab.session.say('Hi')).text, 'Fits.');
    endpoint.script();
  });

  it('waits as Retry-After says and tries five times more, no further', async () => {
    const limited = failing(429, { error: { message: 'Slow down' } }, { 'retry-after': '0' });
    endpoint.script(limited, limited, says('Hello.'), ...Array(7).fill(limited));
    assert.equal((await lab.session.say()).text, 'Hello.');
    assert.deepEqual([(await lab.session.say()).result.error.code, endpoint.requests.length], ['model_rate_limited', 9]);
  });

  it('closes the connection to the model on cancel, and when it is left open after [DONE]', async () => {
    const closed = [];
    const hanging = (text) => (_body, response) => (closed.push(once(response, 'close')), response.write(text), never());
    endpoint.script(hanging(delta({ reasoning_content: 'Hmm' })), hanging(says('Hello.')));
    assert.equal(
      (await lab.session.say('Go.', {}, ({ type }) => type === 'thinking' && lab.session.cancel())).subtype,
      'cancelled',
    );
    assert.equal((await lab.session.say()).subtype, 'end_turn');
    await Promise.all(closed);
  });

  it('estimates usage that is not reported, and never prices an unknown model at zero', async () => {
    endpoint.script(delta({ content: 'Hello there.' }, 'stop'));
    const { result } = await lab.session.say('Hi', { model: 'compatible/home-made-7b' });
    assert.ok(result.usage.input > 100 && result.usage.output > 0);
    assert.equal(result.costUsd, (result.usage.input * 15 + result.usage.output * 75) / 1e6);
    assert.equal((await lab.session.audit('model.called'))[0].payload.estimated, true);
  });

  it('stores NUL and lone surrogates as they came, and sends vendors text that they accept', async () => {
    const text = 'a\0b\ud800c\u001e\u001f🙂';
    lab.tools.write = (input) => input;
    endpoint.script(delta({ content: text }) + calling('lab_write', { text }));
    const turn = await lab.session.answer(await lab.session.say(text));
    assert.deepEqual([turn.subtype, turn.outputs], ['end_turn', [{ text }]]);
    assert.deepEqual(
      (await lab.session.messages()).slice(0, 2).map(({ content }) => content[0].text),
      [text, text],
    );
    assert.equal(endpoint.requests[0].messages[1].content, text.toWellFormed());
    await lab.session.assertSound();
  });
});

describe('The compatible provider without its set-up', () => {
  const lab = useLab({ env: { FFAI_MODEL: 'compatible/gpt-4o' } });

  it('says what the operator must set', async () => {
    await assert.rejects(lab.session.say(), { status: 409, code: 'model_unavailable', message: /FFAI_COMPATIBLE_BASE_URL/ });
  });
});

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import Anthropic from '@anthropic-ai/sdk';
import fc from 'fast-check';
import sharp from 'sharp';
import { Agent } from 'undici';
import { pdf } from '../support/documents.js';
import { calling, delta } from '../support/endpoint.js';
import { event } from '../support/streams.js';
import { blocksOf } from '../support/vendor-rules.js';
import { MODELS, useVendors } from '../support/vendors.js';

const kind = (name, properties) => ({ type: 'object', required: ['kind'], properties: { kind: { const: name }, ...properties } });
const AWKWARD = {
  $defs: { node: { type: 'object', properties: { label: { type: ['string', 'null'] }, child: { $ref: '#/$defs/node' } } } },
  oneOf: [
    kind('count', { count: { type: 'integer', exclusiveMinimum: 0 }, size: { enum: [1, 2] } }),
    kind('tree', { tree: { $ref: '#/$defs/node' }, tags: { type: 'array' } }),
  ],
};
const odd = {
  manifest: {
    id: 'odd',
    contributes: { toolSources: { all: { description: 'Lists.' } }, executors: { odd: { description: 'Runs.' } } },
  },
  factory() {
    const tool = { name: '3d.shapes find', description: 'Awkward.', effect: 'read', executor: 'odd' };
    const tools = [{ ...tool, input: { type: 'object', ...AWKWARD } }];
    return { toolSources: { all: () => tools }, executors: { odd: () => 'Found.' } };
  },
};

const thinks = (thinking = 'Let me see.') => ({ thinking });
const read = (n = 0) => ({ name: 'lab_read', input: { n } });
const failing = (status, body) => (_request, response) =>
  void response.writeHead(status, { 'retry-after': '0' }).end(JSON.stringify(body));

describe('The providers, against servers as strict as their vendors', () => {
  const lab = useVendors({ plugins: [odd] });
  const dispatcher = new Agent();
  after(() => dispatcher.destroy());
  const sent = (index = -1) => lab.vendors.requests.at(index).body;
  const signaturesIn = (body) => [...lab.vendors.issued.keys()].filter((signature) => JSON.stringify(body).includes(signature));
  async function say(vendor, text = 'Go.') {
    const turn = await lab.session.say(text, { model: MODELS[vendor] ?? vendor });
    assert.equal(turn.subtype, 'end_turn', JSON.stringify(turn.result.error));
    return turn;
  }
  const assertNoneRefused = () => assert.deepEqual(lab.vendors.refusals, []);

  /** Calls a provider as the kernel does, with a history that no short conversation would leave. */
  async function ask(vendor, prompt) {
    const [profile, model] = MODELS[vendor].split('/');
    const preset = ['azure', 'deepseek'].includes(profile) ? profile : undefined;
    const providers = (await lab.server.service('contributions')).list('providers');
    const provider = await providers.find(({ name }) => name === (preset ? 'compatible' : profile)).load();
    const endpoint = { baseUrl: `${lab.vendors.url}/${vendor}/v1`, apiKey: 'key', preset, dispatcher };
    const request = { name: MODELS[vendor], model, can: { caching: true, thinking: true }, endpoint, system: '', tools: [] };
    const sink = { text() {}, thinking() {}, call() {}, alive() {} };
    await provider({ ...request, ...prompt }, sink, { signal: new AbortController().signal });
    return JSON.stringify(sent());
  }
  const user = (...content) => ({ role: 'user', content });
  const text = (words) => ({ type: 'text', text: words });

  for (const vendor of Object.keys(MODELS)) {
    it(`${vendor} calls a tool with an awkward name and schema, which the kernel checks against the original`, async () => {
      const call =
        (count) =>
        ({ body }) => {
          const { name } = body.tools.map((tool) => tool.function ?? tool).find(({ description }) => description === 'Awkward.');
          return [thinks(), { name, input: { kind: 'count', count } }];
        };
      lab.vendors.script(call(0), call(1));
      const { outputs, thinking } = await say(vendor);
      assert.deepEqual([outputs[0].code, outputs[1], thinking], ['invalid_arguments', 'Found.', 'Let me see.Let me see.']);
      const { headers } = lab.vendors.requests[0];
      assert.equal(headers['api-key'] ?? headers.authorization.slice('Bearer '.length), `${vendor}-key-for-tests`);
      const tool = sent()
        .tools.map((item) => item.function ?? item)
        .find(({ description }) => description === 'Awkward.');
      const { properties, required } = tool.parameters ?? tool.input_schema;
      assert.deepEqual([Object.keys(properties), required], [['kind', 'count', 'size', 'tree', 'tags'], ['kind']]);
      if (vendor === 'gemini')
        assert.deepEqual(
          [properties.kind.enum, properties.count.minimum, properties.tree.properties.child.properties.label.type],
          [['count', 'tree'], 1, 'string'],
        );
      assertNoneRefused();
    });

    it(`${vendor} takes over in the middle of another model's tool loop`, async () => {
      lab.vendors.script([thinks(), read(1), { name: 'lab_write' }]);
      const paused = await lab.session.say('Go.', { model: vendor === 'qwen' ? MODELS.anthropic : MODELS.qwen });
      assert.equal(paused.of('tool_use').length, 2);
      await say(vendor, 'Never mind.');
      assert.deepEqual([signaturesIn(sent()), JSON.stringify(sent()).includes('Let me see.')], [[], false]);
      assertNoneRefused();
    });

    it(`${vendor} takes any history`, async () => {
      const ids = [randomUUID(), randomUUID()];
      const result = (id) =>
        user({ type: 'tool_result', tool_use_id: id, content: `"result ${ids.indexOf(id)}"`, is_error: false });
      const reply = (...content) => ({ role: 'assistant', model: MODELS[vendor], content });
      const messages = [
        reply(text('A summary.')),
        user(text(' \n')),
        user(text('Half a pair: \ud800, and a path: C:\\ud800')),
        reply(),
        user(),
        reply({ type: 'thinking', thinking: 'Unsigned.' }),
        reply(text('\n\n'), ...ids.map((id) => ({ type: 'tool_use', id, name: 'gone.tool', input: {} }))),
        result(ids[1]),
        user(text('A note between.')),
        result(ids[0]),
        user(text('A reminder after.')),
        { ...reply(text('Cut sh')), partial: 'cancelled' },
      ];
      const tools = [{ name: 'one', description: 'One.', input: { type: 'object' } }];
      assert.match(await ask(vendor, { messages, tools }), /A summary.*C:\\\\ud800.*result 0.*result 1.*between.*after.*Cut sh/);
      assertNoneRefused();
    });

    it(`${vendor} is sent calls and results as text when it is offered no tools`, async () => {
      lab.vendors.script([thinks(), read(1), read(2)], [thinks(), { text: 'Both read.' }]);
      await say(vendor);
      await lab.define(vendor, { can: { tools: false } });
      await say(vendor);
      assert.equal(sent().tools, undefined);
      assert.match(JSON.stringify(sent()), /(\[Call \w+: lab_read.*){2}(\[Result of call.*){2}Both read/);
      assertNoneRefused();
    });

    it(`${vendor} goes on with a summary when it finds the prompt too long in the middle of a tool loop`, async () => {
      lab.vendors.script([thinks(), { text: 'An old answer. '.repeat(400) }]);
      await say(vendor, 'An old question. '.repeat(400));
      const tooLong = failing(400, { error: { message: 'prompt is too long' } });
      // The summary is written in two requests, since the window is now known to be small.
      lab.vendors.script([thinks(), read(1)], tooLong, [{ text: 'Half.' }], [{ text: 'The gist.' }], [thinks(), read(2)]);
      await say(vendor, 'A new question.');
      assert.match(JSON.stringify(sent()), /The gist.*A new question/);
      assert.deepEqual([JSON.stringify(sent()).includes('An old question'), lab.ran.length], [false, 2]);
      assertNoneRefused();
    });
  }

  const UPLOADED = {
    anthropic: ({ messages }) =>
      messages[0].content.flatMap(({ source }) => (source ? `data:${source.media_type};base64,${source.data}` : [])),
    openai: ({ input }) => input[1].content.flatMap((part) => part.image_url ?? part.file_data ?? []),
    gemini: ({ messages }) => [messages[1].content].flat().flatMap((part) => part.image_url?.url ?? []),
    litellm: ({ messages }) => [messages[1].content].flat().flatMap((part) => part.image_url?.url ?? part.file?.file_data ?? []),
  };
  for (const [vendor, filesIn] of Object.entries(UPLOADED)) {
    it(`${vendor} gets an uploaded image and PDF as they are, and as text once its model cannot take them`, async () => {
      const model = MODELS[vendor] ?? 'litellm/gpt-4o';
      await lab.addProfile('litellm');
      const document = Buffer.from(pdf(['The total is 4711.']));
      const picture = await sharp({ create: { width: 40, height: 20, channels: 3, background: 'teal' } })
        .png()
        .toBuffer();
      const files = [await lab.member.client.upload('a.png', picture), await lab.member.client.upload('b.pdf', document)];
      lab.vendors.script([thinks(), read()]);
      const turn = await lab.session.say('What are these?', { model, files: files.map(({ id }) => id) });
      assert.equal(turn.subtype, 'end_turn', JSON.stringify(turn.result.error));
      const [image, ...others] = filesIn(sent());
      const [, type, data] = /^data:image\/(\w+);base64,(.+)/.exec(image);
      const { format, width } = await sharp(Buffer.from(data, 'base64')).metadata();
      assert.deepEqual([format, width, others], [type, 40, [`data:application/pdf;base64,${document.toString('base64')}`]]);
      assert.doesNotMatch(JSON.stringify(sent()), /total is 4711/);
      assert.equal(signaturesIn(sent()).length, vendor === 'litellm' ? 0 : 1);

      await lab.define(model, { can: { vision: false, pdf: false } });
      await say(model);
      assert.deepEqual(filesIn(sent()), []);
      assert.match(JSON.stringify(sent()), /a\.png.*cannot read.*b\.pdf.*The total is 4711/);
      assertNoneRefused();
    });
  }

  const NATIVE = {
    anthropic: [/"type":"image".*SU1H/, /"type":"document".*UERG/, /attached, \\"c.wav\\".*cannot read/],
    openai: [
      /"input_image","image_url":"data:image\/png;base64,SU1H/,
      /"input_file".*UERG/,
      /attached, \\"c.wav\\".*cannot read/,
    ],
    gemini: [/"url":"data:image\/png;base64,SU1H/, /"url":"data:application\/pdf;base64,UERG/, /"data":"V0FW","format":"wav"/],
    azure: [/"url":"data:image\/png;base64,SU1H/, /"file_data":"data:application\/pdf;base64,UERG/, /"data":"V0FW"/],
  };
  for (const [vendor, forms] of Object.entries(NATIVE)) {
    it(`${vendor} is sent files as they are where its protocol allows, and otherwise as text`, async () => {
      const file = (name, mediaType, more) => ({ type: 'file', id: name, name, mediaType, size: 3, ...more });
      const message = user(
        file('a.png', 'image/png', { data: 'SU1H' }),
        file('b.pdf', 'application/pdf', { data: 'UERG' }),
        file('c.wav', 'audio/wav', { data: 'V0FW' }),
        file('d.txt', 'text/plain', { text: 'Its words.' }),
      );
      const body = await ask(vendor, { messages: [message] });
      for (const form of [...forms, /Its words/]) assert.match(body, form);
    });
  }

  for (const vendor of ['anthropic', 'openai', 'gemini']) {
    it(`${vendor} gets its signatures back after another model's turn, and no other does`, async () => {
      lab.vendors.script([thinks(), read()]);
      await say(vendor);
      const own = signaturesIn(sent());
      await say('deepseek');
      assert.deepEqual([own.length, signaturesIn(sent())], [1, []]);
      await say(vendor);
      assert.deepEqual(signaturesIn(sent()), own);
      assertNoneRefused();
    });

    it(`${vendor} refusing a signature costs one more request, once`, async () => {
      lab.vendors.script([thinks(), read()]);
      await say(vendor);
      lab.vendors.issued.clear();
      lab.vendors.script([thinks(), read()]);
      await say(vendor);
      await say(vendor);
      assert.deepEqual([lab.vendors.refusals.length, lab.vendors.requests.length, signaturesIn(sent()).length], [1, 4, 1]);
    });
  }

  it('gives Anthropic the key and the version as its own package does', async () => {
    await say('anthropic');
    const client = new Anthropic({ baseURL: `${lab.vendors.url}/anthropic`, apiKey: 'anthropic-key-for-tests', authToken: null });
    for await (const { type } of await client.messages.create(sent())) assert.ok(type);
    const [ours, theirs] = lab.vendors.requests.map(({ pathname, headers }) => [
      pathname,
      Object.entries(headers)
        .filter(([name]) => /^(anthropic-|authorization|x-api-key|content-type|accept$)/.test(name))
        .sort(),
    ]);
    assert.deepEqual(ours, theirs);
  });

  it("restores Anthropic's blocks in their order, the empty and the hidden among them", async () => {
    const parts = [
      thinks('One.'),
      thinks(''),
      { ...thinks(''), isHidden: true },
      { text: 'A.' },
      read(1),
      thinks('Two.'),
      read(2),
    ];
    lab.vendors.script([...parts, { thinking: 'Unsigned.', signature: '' }]);
    await say('anthropic');
    assert.deepEqual(
      sent().messages[1].content.map((block) => block.thinking ?? block.text ?? block.input?.n ?? block.type),
      ['One.', '', 'redacted_thinking', 'A.', 1, 'Two.', 2],
    );
    assertNoneRefused();
  });

  for (const vendor of ['anthropic', 'openai']) {
    it(`keeps no thinking in what is opaque, and does not send ${vendor} a block that was redacted`, async () => {
      lab.vendors.script([thinks('The key is qwen-key-for-tests.'), read()], [thinks('Nothing secret.'), read()]);
      await say(vendor);
      const messages = await lab.session.messages();
      assert.doesNotMatch(JSON.stringify(messages), /qwen-key/);
      assert.doesNotMatch(JSON.stringify(messages.map(({ opaque }) => opaque)), /The key|Nothing secret/);
      assert.deepEqual(
        signaturesIn(sent()).map((signature) => lab.vendors.issued.get(signature).thinking),
        ['Nothing secret.'],
      );
      assertNoneRefused();
    });
  }

  it('leaves out thinking whose prefix has changed, without being refused, and sends what came since', async () => {
    lab.vendors.script([thinks('Before.'), { text: 'One.' }], [thinks('After.'), { text: 'Two.' }]);
    await say('anthropic');
    await lab.admin('PUT', '/plugins/odd', { enabled: false });
    await say('anthropic');
    await say('anthropic');
    assert.deepEqual(
      signaturesIn(sent()).map((signature) => lab.vendors.issued.get(signature).thinking),
      ['After.'],
    );
    assertNoneRefused();
  });

  it('marks the end of each request to Anthropic for the cache, and the same place in the next', async () => {
    lab.vendors.script([thinks(), ...Array.from({ length: 12 }, (_, n) => read(n))], [read()]);
    await say('anthropic');
    await say('anthropic');
    const requests = lab.vendors.requests.map(({ body }) => blocksOf(body));
    assert.equal(requests.length, 4);
    for (const [index, blocks] of requests.slice(1).entries()) {
      const end = requests[index].at(-1);
      assert.ok(end.mark && blocks.some(({ digest, mark }) => mark && digest === end.digest));
    }
    assertNoneRefused();
  });

  it('asks only models that can for thinking, and for no more tokens than they give', async () => {
    const asked = [];
    for (const model of ['claude-opus-5-5', 'claude-haiku-4-5-20251001', 'claude-opus-4-20250514', 'claude-3-5-haiku-latest']) {
      await say(`anthropic/${model}`);
      asked.push([sent().thinking?.type, sent().max_tokens]);
    }
    assert.deepEqual(asked, [
      ['adaptive', 64_000],
      [undefined, 64_000],
      [undefined, 32_000],
      [undefined, 8192],
    ]);
    await say('openai');
    assert.deepEqual(sent().include, ['reasoning.encrypted_content']);
    await say('openai/gpt-4o');
    assertNoneRefused();
  });

  it("sends OpenAI a message's phase back, and stops asking for summaries that it withholds", async () => {
    const message = 'Your organization must be verified to generate reasoning summaries.';
    lab.vendors.script(failing(400, { error: { message } }), [{ text: 'Looking.', phase: 'commentary' }, read()]);
    await say('openai/gpt-5-mini');
    assert.deepEqual(
      lab.vendors.requests.map(({ body }) => body.reasoning?.summary),
      ['auto', undefined, undefined],
    );
    assert.equal(sent().input.find(({ role }) => role === 'assistant').phase, 'commentary');
  });

  it("sends Claude's signed thinking back through LiteLLM", async () => {
    await lab.addProfile('litellm');
    const block = { type: 'thinking', signature: 'c2lnbmVk' };
    lab.vendors.script(
      (_request, response) =>
        void response.end(
          delta({ reasoning_content: 'Hmm.' }) +
            delta({ thinking_blocks: [block] }) +
            delta({ content: 'Looking.' }) +
            calling('lab_read'),
        ),
    );
    await say('litellm/claude-opus-5-5');
    assert.deepEqual(sent().messages[2].thinking_blocks, [{ ...block, thinking: 'Hmm.' }]);
  });

  const refusal = (status, message, more) => failing(status, { error: { message, ...more } });
  const inStream = (value) => (_request, response) => void response.end(event(value));
  const FAILURES = [
    ['anthropic', refusal(400, 'prompt is too long: 210000 tokens > 200000 maximum'), 'model_context_overflow'],
    ['anthropic', refusal(400, 'Your credit balance is too low'), 'model_auth'],
    ['anthropic', refusal(404, 'model: claude-opus-5-5'), 'model_not_found'],
    ['anthropic', inStream({ type: 'error', error: { type: 'permission_error', message: 'No.' } }), 'model_auth'],
    ['anthropic', inStream({ type: 'ping' }), 'model_bad_stream'],
    [
      'openai',
      inStream({ type: 'response.failed', response: { error: { code: 'context_length_exceeded' } } }),
      'model_context_overflow',
    ],
    ['openai', inStream({ type: 'error', code: 'invalid_prompt', message: 'Flagged.' }), 'model_content_filter'],
    ['openai', inStream({ type: 'response.created' }), 'model_bad_stream'],
    ['gemini', failing(400, [{ error: { code: 400, message: 'API key not valid.' } }]), 'model_auth'],
    ['gemini', failing(400, [{ error: { message: 'The input token count (9) exceeds the maximum' } }]), 'model_context_overflow'],
    ['qwen', refusal(400, 'Inappropriate content.', { code: 'data_inspection_failed' }), 'model_content_filter'],
    ['azure', refusal(400, 'The response was filtered.', { code: 'content_filter' }), 'model_content_filter'],
  ];
  for (const [vendor, step, code] of FAILURES) {
    it(`ends as ${code} when ${vendor} says so in its own way`, async () => {
      lab.vendors.script(...Array(6).fill(step));
      assert.equal((await lab.session.say('Go.', { model: MODELS[vendor] })).result.error.code, code);
    });
  }

  it('tries again when Anthropic is overloaded, before the stream or in it', async () => {
    const error = { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } };
    lab.vendors.script(failing(529, error), inStream(error));
    await say('anthropic');
    assert.deepEqual(
      (await lab.session.audit('model.called')).map(({ payload }) => payload.stop),
      ['model_overloaded', 'model_overloaded', 'end'],
    );
  });

  it('is never refused, whatever the mix of providers, calls, cancels and compactions', async () => {
    const part = fc.constantFrom(thinks(), thinks(''), { text: 'Words.' }, { text: '\n\n' });
    const call = fc.constantFrom(read(), { name: 'lab_write' }, { name: 'no_such_tool' });
    const reply = fc.tuple(fc.array(part, { maxLength: 3 }), fc.array(call, { maxLength: 3 })).map((parts) => parts.flat());
    const action = fc.record({
      model: fc.constantFrom(MODELS.anthropic, MODELS.anthropic, ...Object.values(MODELS)),
      replies: fc.array(reply, { maxLength: 3 }),
      how: fc.constantFrom('say', 'say', 'confirm', 'cancel in reply', 'cancel in call', 'compact'),
    });
    const reached = new Set();
    const property = fc.asyncProperty(fc.array(action, { minLength: 8, maxLength: 8 }), async (actions) => {
      const session = lab.newSession();
      let summary;
      for (const { model, replies, how } of actions) {
        const gist = `Gist ${randomUUID()}.`;
        const ending = how === 'cancel in reply' ? [[thinks(), { text: 'Stop me here, in the middle of this.' }, 'hang']] : [];
        lab.vendors.script(...(how === 'compact' ? [[thinks(), { text: gist }]] : replies), ...ending);
        let cancelled;
        const onEvent = ({ type, text: words }) => {
          if (how === 'cancel in call' ? type === 'tool_use' : words?.includes('Stop me'))
            cancelled ??= session.cancel().catch(() => {});
        };
        let turn = await session.say(how === 'compact' ? '/compact' : 'Go.', { model }, onEvent);
        if (how === 'confirm' && turn.result.requestId) turn = await session.answer(turn);
        await cancelled;
        assertNoneRefused();
        assert.notEqual(turn.subtype, 'error', JSON.stringify(turn.result.error));
        reached.add(turn.subtype);
        for (const { vendor, body } of lab.vendors.requests) {
          reached.add(vendor);
          if (!summary) continue;
          assert.ok(JSON.stringify(body).includes(summary), `${vendor} was not sent the summary`);
          reached.add(`${vendor} after a summary`);
        }
        if (how === 'compact' && lab.vendors.requests.length > 0) summary = gist;
      }
      // The last turn may still be waiting for a confirmation.
      lab.vendors.script();
      assert.equal((await session.say()).subtype, 'end_turn');
      await session.assertSound();
    });
    await fc.assert(property, { seed: 5, numRuns: 12, endOnFailure: true, includeErrorInReport: true });
    const vendors = Object.keys(MODELS).flatMap((vendor) => [vendor, `${vendor} after a summary`]);
    for (const what of [...vendors, 'cancelled', 'end_turn']) assert.ok(reached.has(what), what);
  });

  it('lists models page by page, with what each endpoint tells of them', async () => {
    for (const preset of ['vllm', 'litellm']) await lab.addProfile(preset);
    const capabilities = { image_input: { supported: false }, thinking: { types: { adaptive: { supported: true } } } };
    const info = { max_input_tokens: 5000, max_output_tokens: 500, supports_vision: true, supports_reasoning: null };
    lab.vendors.pages = {
      '/anthropic/v1/models': ({ query }) =>
        query.get('after_id') === 'claude-a'
          ? { data: [{ id: 'claude-b', max_input_tokens: 9000, max_tokens: 900, capabilities }], has_more: false }
          : { data: [{ id: 'claude-a', capabilities: null }], has_more: true },
      '/openai/v1/models': () => ({ data: [{ id: 'gpt-5.6' }, null], has_more: true }),
      '/gemini/v1/models': () => ({ data: [{ id: 'models/gemini-3-pro' }] }),
      '/vllm/v1/models': () => ({ data: [{ id: 'local', max_model_len: 4096 }] }),
      '/litellm/v1/models': () => ({ data: [{ id: 'team' }] }),
      '/litellm/v1/model/info': () => ({ data: [{ model_name: 'team', model_info: info }] }),
    };
    const listed = new Map((await lab.member.client.all('/api/models')).map((model) => [model.name, model]));
    const told = (name) => [listed.get(name).window, listed.get(name).maxOutput, listed.get(name).can.vision];
    assert.deepEqual(['anthropic/claude-b', 'vllm/local', 'litellm/team'].map(told), [
      [9000, 900, false],
      [4096, undefined, false],
      [5000, 500, true],
    ]);
    for (const name of ['anthropic/claude-a', MODELS.openai, MODELS.gemini]) assert.ok(listed.has(name), name);
  });

  for (const [vendor, batch] of Object.entries({ openai: 256, gemini: 100, qwen: 10, deepseek: 32 })) {
    it(`embeds for ${vendor} in batches of ${batch}, and keeps the order`, async () => {
      lab.vendors.pages[`/${vendor}/v1/embeddings`] = ({ body: { input } }) => ({
        data: input.map((words, index) => ({ index: index || undefined, embedding: [Number(words), 1] })).reverse(),
        usage: { prompt_tokens: input.length },
      });
      const texts = Array.from({ length: batch + 1 }, (_, n) => String(n));
      const terms = { purpose: 'test', patience: 'once', model: `${vendor}/embedding`, texts };
      const { vectors, usage } = await lab.services.models.embed(lab.member.caller, terms);
      assert.deepEqual([vectors.map(([n]) => String(n)), usage.input], [texts, batch + 1]);
      assert.deepEqual(
        lab.vendors.requests.map(({ body }) => body.input.length),
        [batch, 1],
      );
    });
  }

  it("sends nothing from the process's environment to an endpoint", async () => {
    const header = 'Authorization: Bearer ambient\nX-Ambient: ambient';
    const ambient = { ANTHROPIC_CUSTOM_HEADERS: header, OPENAI_CUSTOM_HEADERS: header, OPENAI_ORG_ID: 'ambient' };
    Object.assign(process.env, ambient);
    try {
      for (const vendor of ['anthropic', 'openai']) await ask(vendor, { messages: [user(text('Hi'))] });
    } finally {
      for (const name of Object.keys(ambient)) delete process.env[name];
    }
    for (const { headers } of lab.vendors.requests)
      assert.deepEqual([headers.authorization, JSON.stringify(headers).includes('ambient')], ['Bearer key', false]);
  });
});

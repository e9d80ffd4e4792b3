import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { frame } from '../support/endpoint.js';
import { corpus, describeWith } from '../support/needs.js';
import { MODELS, useVendors } from '../support/vendors.js';

const named = (line) => `event: ${JSON.parse(line).type}\n${frame(line)}`;

/** For each folder: its number of recordings, a model that speaks its protocol, and how its lines were framed. */
const PROTOCOLS = {
  'openai-chat': [17, MODELS.qwen, (lines) => [...lines, '[DONE]'].map(frame)],
  anthropic: [12, MODELS.anthropic, (lines) => lines.map(named)],
  'openai-responses': [7, MODELS.openai, (lines) => lines.map(named)],
};

/** One recording is cut off inside a call of this tool, which would otherwise fail as unknown. */
const make = {
  manifest: {
    id: 'make',
    contributes: { tools: { file: { description: 'Makes.', effect: 'read', input: { type: 'object' } } } },
  },
  factory: () => ({ tools: { file: () => 'Made.' } }),
};

describeWith('the corpus', 'Streams recorded from real vendors', () => {
  const lab = useVendors({ plugins: [make] });

  async function replay(model, expected, bytes, cuts) {
    const send = async (_request, response) => {
      for (const [index, from] of [0, ...cuts].entries())
        await new Promise((sent) => response.write(bytes.subarray(from, cuts[index]), sent)).then(nextTurn).then(nextTurn);
      response.end();
    };
    const { requests, refusals } = lab.vendors.script(send, []);
    const session = lab.newSession();
    const turn = await session.say('Go.', { model });

    assert.deepEqual([turn.text, turn.thinking, refusals], [expected.text, expected.reasoning, []]);
    assert.deepEqual(
      turn.of('tool_use').map(({ name, input }) => ({ name, input })),
      expected.toolCalls.map(({ name, input }) => ({ name, input: input ?? {} })),
    );
    if (expected.toolCalls[0]?.rawInput) assert.equal(turn.outputs[0].code, 'arguments_cut_off');
    if (expected.error) return assert.deepEqual([turn.result.error.code, requests.length], ['model_auth', 1]);
    const isRefused = expected.refusal || expected.stop === 'refusal';
    assert.equal(turn.subtype, isRefused ? 'refusal' : 'end_turn');
    if (expected.refusal) assert.equal(turn.result.error.message, expected.refusal);
    const { input, output, cacheRead } = expected.usage;
    const [{ payload }] = await session.audit('model.called');
    assert.deepEqual(payload.usage, {
      input: model === MODELS.anthropic ? input : input - cacheRead,
      output: output + (expected.unreportedOutput ?? 0),
      cacheRead,
      cacheWrite: expected.cacheWrite ?? 0,
    });
    assert.equal(requests.length, expected.toolCalls.length > 0 || expected.stop === 'length' ? 2 : 1);
    return session;
  }

  for (const [protocol, [count, model, framed]] of Object.entries(PROTOCOLS)) {
    const folder = join(corpus, 'provider-streams', protocol);
    const names = readdirSync(folder)
      .filter((file) => file.endsWith('.jsonl'))
      .map((file) => file.replace('.jsonl', ''));

    it(`are all there for ${protocol}`, () => assert.equal(names.length, count));

    for (const name of names) {
      it(`${protocol}/${name} gives its text, calls and usage, whole and cut at random bytes`, async () => {
        const expected = JSON.parse(readFileSync(join(folder, `${name}.expected.json`), 'utf8'));
        const lines = readFileSync(join(folder, `${name}.jsonl`), 'utf8')
          .trim()
          .split('\n');
        const text = framed(lines).join('');
        const bytes = Buffer.from(text);
        const finished = lines.map((line) => JSON.parse(line)).filter(({ type }) => type === 'response.output_item.done');
        const encrypted = finished.flatMap(({ item }) => item.encrypted_content ?? []);
        for (const content of encrypted) lab.vendors.issued.set(content, { vendor: 'openai' });

        const session = await replay(model, expected, bytes, []);
        if (expected.signatures) await session.say('More.', { model });
        const sentBack = JSON.stringify(lab.vendors.requests[1]?.body);
        for (const signature of expected.signatures ?? encrypted) assert.ok(sentBack.includes(signature));

        await replay(model, expected, Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`), []);
        const insideCharacters = [...bytes.keys()].filter((at) => bytes[at] >> 6 === 0b10).slice(0, 20);
        const someCuts = fc.array(fc.nat(bytes.length), { minLength: 60, maxLength: 60 });
        for (const cuts of fc.sample(someCuts, { seed: 17, numRuns: 3, unbiased: true })) {
          const sorted = [...new Set([...cuts, ...insideCharacters])].sort((a, b) => a - b);
          await replay(model, expected, bytes, sorted);
        }
      });
    }
  }
});

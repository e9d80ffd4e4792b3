import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { delta, frame, startEndpoint } from '../support/endpoint.js';
import { useLab } from '../support/lab.js';
import { corpus, describeWith } from '../support/needs.js';

describeWith('the corpus', 'Streams recorded from real vendors', () => {
  const folder = join(corpus, 'provider-streams/openai-chat');
  const names = readdirSync(folder)
    .filter((file) => file.endsWith('.jsonl'))
    .map((file) => file.replace('.jsonl', ''));
  const env = {};
  let endpoint;
  before(async () => Object.assign(env, (endpoint = await startEndpoint()).env));
  const lab = useLab({ env });
  after(() => endpoint.stop());

  async function replay(name, bytes, cuts) {
    const expected = JSON.parse(readFileSync(join(folder, `${name}.expected.json`), 'utf8'));
    const send = async (_body, response) => {
      for (const [index, from] of [0, ...cuts].entries())
        await new Promise((sent) => response.write(bytes.subarray(from, cuts[index]), sent)).then(nextTurn).then(nextTurn);
      response.end();
    };
    endpoint.script(send, delta({}, 'stop'));
    const session = lab.newSession();
    const turn = await session.say();

    assert.deepEqual([turn.text, turn.thinking], [expected.text, expected.reasoning]);
    assert.deepEqual(
      turn.of('tool_use').map(({ name: tool, input }) => ({ name: tool, input })),
      expected.toolCalls,
    );
    assert.deepEqual(
      [turn.subtype, turn.result.error?.message],
      expected.refusal ? ['refusal', expected.refusal] : ['end_turn', undefined],
    );
    const { input, output, cacheRead } = expected.usage;
    const [{ payload }] = await session.audit('model.called');
    assert.deepEqual(payload.usage, {
      input: input - cacheRead,
      output: output + (expected.unreportedOutput ?? 0),
      cacheRead,
      cacheWrite: 0,
    });
    assert.equal(endpoint.requests.length, expected.stop === 'stop' ? 1 : 2);
  }

  it('are all there', () => assert.equal(names.length, 17));

  for (const name of names) {
    it(`${name} gives its text, calls and usage, whole and cut at random bytes`, async () => {
      const text = [
        ...readFileSync(join(folder, `${name}.jsonl`), 'utf8')
          .trim()
          .split('\n'),
        '[DONE]',
      ]
        .map(frame)
        .join('');
      const bytes = Buffer.from(text);
      await replay(name, bytes, []);
      await replay(name, Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`), []);
      const insideCharacters = [...bytes.keys()].filter((at) => bytes[at] >> 6 === 0b10).slice(0, 20);
      for (const cuts of fc.sample(fc.array(fc.nat(bytes.length), { minLength: 60, maxLength: 60 }), {
        seed: 17,
        numRuns: 3,
        unbiased: true,
      })) {
        await replay(
          name,
          bytes,
          [...new Set([...cuts, ...insideCharacters])].sort((a, b) => a - b),
        );
      }
    });
  }
});

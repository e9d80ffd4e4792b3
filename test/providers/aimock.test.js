import assert from 'node:assert/strict';
import { LLMock } from '@copilotkit/aimock';
import { useLab } from '../support/lab.js';
import { MODELS, envFor } from '../support/vendors.js';

describe("The providers, against another project's server", () => {
  const mock = new LLMock({ host: '127.0.0.1', port: 0 });
  const env = {};
  before(async () => {
    mock.on({ userMessage: 'Look', hasToolResult: false }, { toolCalls: [{ name: 'lab_read', arguments: '{"n":1}' }] });
    mock.on({ userMessage: 'Look', hasToolResult: true }, { content: 'It is there, café 🙂.', reasoning: 'It was found.' });
    mock.onMessage('Thanks', { content: 'You are welcome.' });
    await mock.start();
    Object.assign(
      env,
      envFor(() => `${mock.url}/v1`),
    );
  });
  const lab = useLab({ env });
  after(() => mock.stop());

  for (const [vendor, path] of Object.entries({
    anthropic: '/v1/messages',
    openai: '/v1/responses',
    qwen: '/v1/chat/completions',
  })) {
    it(`calls a tool, thinks and goes on through ${path}`, async () => {
      const turn = await lab.session.say('Look it up.', { model: MODELS[vendor] });
      assert.deepEqual(
        [turn.result.error, turn.text, turn.thinking, lab.ran],
        [undefined, 'It is there, café 🙂.', 'It was found.', [{ name: 'read', input: { n: 1 } }]],
      );
      assert.equal((await lab.session.say('Thanks', { model: MODELS[vendor] })).text, 'You are welcome.');
      assert.equal(mock.getLastRequest().path, path);
    });
  }

  it('embeds', async () => {
    const terms = { purpose: 'test', patience: 'once', model: 'openai/text-embedding-3-small', texts: ['a', 'b', 'a'] };
    const { vectors } = await lab.services.models.embed(lab.member.caller, terms);
    assert.deepEqual(vectors[0], vectors[2]);
    assert.notDeepEqual(vectors[0], vectors[1]);
  });
});

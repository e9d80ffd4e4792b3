import assert from 'node:assert/strict';
import { envOf, serve } from '../support/process.js';
import { anyStorage } from '../support/storage.js';
import { sessionOf } from '../support/turns.js';
import { MODELS, startVendors } from '../support/vendors.js';

describe("`ffai serve`, with only one vendor's variables", () => {
  let vendors;
  let server;
  before(async () => (vendors = await startVendors()));
  afterEach(() => server?.kill());
  after(() => vendors.stop());

  // Each address is in the form that its vendor's own package takes.
  for (const [vendor, path] of Object.entries({ anthropic: '', openai: '/v1' })) {
    async function ask(more) {
      const prefix = vendor.toUpperCase();
      const env = {
        FFAI_MODEL: MODELS[vendor],
        [`${prefix}_BASE_URL`]: `${vendors.url}/${vendor}${path}`,
        [`${prefix}_API_KEY`]: 'the-key-for-tests',
      };
      vendors.script([{ text: 'Hello.' }]);
      server = await serve(envOf(await anyStorage(), { ...env, ...more }));
      const { client } = await server.addMember();
      await client.all('/api/models');
      return sessionOf(client).say();
    }

    it(`answers through ${vendor} once it is cleared`, async () => {
      const turn = await ask({ FFAI_LLM_EGRESS_COMPLIANCE_CLEARED: 'true' });
      const { headers, body } = vendors.requests.find(({ method }) => method === 'POST');
      assert.deepEqual(
        [turn.text, headers.authorization, `${vendor}/${body.model}`, vendors.refusals],
        ['Hello.', 'Bearer the-key-for-tests', MODELS[vendor], []],
      );
    });

    it(`sends ${vendor} nothing until then, and names the variable`, async () => {
      const error = await ask().then(
        ({ result }) => result.error,
        (problem) => problem,
      );
      assert.match(error.message, /FFAI_LLM_EGRESS_COMPLIANCE_CLEARED=true/);
      assert.deepEqual([error.code, vendors.requests], ['model_not_allowed', []]);
    });
  }
});

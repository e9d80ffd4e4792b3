import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { calls, useLab } from '../support/lab.js';
import { startApi, usePeer } from '../support/peers.js';
import { pluginFolder } from '../support/plugins.js';
import { describeOnBoth } from '../support/storage.js';
import { resultsIn, sessionOf, until } from '../support/turns.js';

const GUIDE = readFileSync(new URL('../../docs/plugins.md', import.meta.url), 'utf8').split('## Wrapping a REST API')[1];

describeOnBoth('Connections', (storage) => {
  const [api, plugins] = [usePeer(startApi), []];
  before(() => {
    const block = (kind) =>
      GUIDE.split(`\`\`\`${kind}\n`)[1].split('```')[0].replace('https:', 'http:').replaceAll('tracker.example.com', api.host);
    const oauth = {
      authorizationUrl: `http://${api.host}/authorize`,
      tokenUrl: `http://${api.host}/token`,
      clientId: 'app',
      scopes: ['read'],
    };
    const counting = { ...JSON.parse(block('json')), id: 'counting' };
    plugins.push({
      folder: pluginFolder(counting, 'let n = 0; export default () => ({ tools: { find: () => ++n } });'),
      runtime: 'isolate',
    });
    for (const [id, more] of Object.entries({
      tracker: {},
      crm: { kind: 'oauth', ...oauth },
      entra: { kind: 'entra', ...oauth },
    })) {
      const manifest = { ...JSON.parse(block('json')), id };
      Object.assign(manifest.contributes.connections.account, more);
      plugins.push({ folder: pluginFolder(manifest, block('js')), runtime: 'isolate', grants: [`private:${api.host}`] });
    }
  });
  const lab = useLab({ storage, plugins });
  let tokenRequests, lifetime;
  beforeEach(() => {
    [api.requests.length, tokenRequests, lifetime] = [0, [], 3600];
    api.answerWith(async ({ url, body, headers }) => {
      if (url !== '/token') return { url, echo: headers.authorization };
      const count = tokenRequests.push(Object.fromEntries(new URLSearchParams(body)));
      await sleep(100);
      return {
        token_type: 'Bearer',
        access_token: `access-token-${count}`,
        refresh_token: `refresh-token-${count}`,
        expires_in: lifetime,
      };
    });
  });
  const find = (plugin) => calls([`${plugin}_find`, { query: 'a&b' }]);
  const resumed = async () => {
    await until(async () => JSON.stringify(await lab.session.messages()).includes('Done.'));
    return resultsIn(await lab.session.messages())[0];
  };
  async function connect(plugin) {
    const go = (path, cookie = '') =>
      fetch(lab.server.url + path, { redirect: 'manual', headers: { authorization: `Bearer ${lab.member.key}`, cookie } });
    const begun = await go(`/api/me/connections/${plugin}.account/begin`);
    const asked = new URL(begun.headers.get('location')).searchParams;
    const cookie = begun.headers.get('set-cookie').split(';')[0];
    assert.equal((await go('/api/me/connection-callback?code=c&state=forged', cookie)).status, 400);
    assert.equal((await go(`/api/me/connection-callback?code=c&state=${asked.get('state')}`, cookie)).status, 303);
    assert.equal(hash('sha256', tokenRequests[0].code_verifier, 'base64url'), asked.get('code_challenge'));
  }

  it("ask for a key, go on with it, hide it from the code, and are one member's to revoke", async () => {
    const { client } = lab.member;
    lab.model.script(find('tracker'), 'Done.');
    await lab.session.say();
    assert.equal((await client.all('/api/requests'))[0].kind, 'connect');
    await client.request('PUT', '/api/me/connections/tracker.account', { key: 'plain-words-as-key' });
    const output = await resumed();
    assert.equal(output.url, '/issues?query=a%26b');
    assert.doesNotMatch(JSON.stringify([output, lab.server.log, await lab.session.audit()]), /plain-words/);
    assert.equal(api.requests[0].headers.authorization, 'Bearer plain-words-as-key');
    await lab.session.assertSound();

    lab.model.script(find('tracker'), find('tracker'));
    assert.ok((await lab.newSession(await lab.colleague()).say()).result.requestId);
    assert.ok((await client.all('/api/me/connections')).find(({ id }) => id === 'tracker.account').connectedAt);
    await client.request('DELETE', '/api/me/connections/tracker.account');
    assert.ok((await lab.newSession().say()).result.requestId);
    assert.equal(api.requests.length, 1);
  });

  it("keep one member's calls apart from another's in the sandbox", async () => {
    const [colleague, counts] = [await lab.colleague(), []];
    for (const member of [lab.member, colleague, lab.member]) {
      await member.client.request('PUT', '/api/me/connections/counting.account', { key: 'plain-words-as-key' });
      lab.model.script(find('counting'), 'Done.');
      counts.push(...(await lab.newSession(member).say()).outputs);
    }
    assert.deepEqual(counts, [1, 1, 2]);
  });

  it('use OAuth with PKCE, and refresh once for calls that come together', async () => {
    lifetime = 1;
    await connect('crm');
    lifetime = 3600;
    const replica = lab.storage.env.DATABASE_URL && (await lab.start());
    try {
      lab.model.script(find('crm'), find('crm'), 'Done.', 'Done.');
      await Promise.all([lab.server, replica || lab.server].map((server) => sessionOf(server.clientFor(lab.member.key)).say()));
    } finally {
      if (replica) await replica.stop();
    }
    assert.deepEqual(
      tokenRequests.map((request) => request.refresh_token),
      [undefined, 'refresh-token-1'],
    );
    assert.deepEqual(
      api.requests.filter(({ url }) => url !== '/token').map(({ headers }) => headers.authorization),
      ['Bearer access-token-2', 'Bearer access-token-2'],
    );
  });

  it("exchange the member's token on their behalf with Entra ID", async () => {
    lab.model.script(find('entra'), 'Done.');
    await lab.session.say();
    await connect('entra');
    await resumed();
    assert.deepEqual([tokenRequests[1].assertion, tokenRequests[1].requested_token_use], ['access-token-1', 'on_behalf_of']);
    assert.equal(api.requests.at(-1).headers.authorization, 'Bearer access-token-2');
  });
});

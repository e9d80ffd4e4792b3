import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { says, startEndpoint } from '../support/endpoint.js';
import { useLab } from '../support/lab.js';
import { shown } from '../support/microsoft-lab.js';
import { startMicrosoft } from '../support/microsoft.js';
import { envOf, serve } from '../support/process.js';
import { STORAGE } from '../support/storage.js';
import { never, refused, until } from '../support/turns.js';

describe('Teams, before it is set up', () => {
  const lab = useLab();

  it('answers 401, and tells the admin what is missing', async () => {
    for (const headers of [{}, { authorization: `Bearer ${lab.member.key}` }])
      assert.equal(
        (await fetch(`${lab.server.url}/api/channels/teams/messages`, { method: 'POST', headers, body: '{' })).status,
        401,
      );
    await refused(lab.admin('GET', '/teams/setup'), 404, 'plugin_off');
    await lab.admin('PUT', '/plugins/teams', { enabled: true });
    assert.match((await lab.admin('GET', '/teams/setup')).botFault, /FFAI_TEAMS_APP_ID/);
    await refused(lab.admin('GET', '/teams/package'), 409, 'not_set_up');
    await refused(lab.as(await lab.colleague())('GET', '/teams/setup'), 403);
  });
});

describe('Teams, on a server in its own process', () => {
  let microsoft, endpoint, server, admin;
  before(async () => {
    [microsoft, endpoint] = await Promise.all([startMicrosoft(), startEndpoint()]);
    const env = { ...microsoft.env, ...endpoint.env, FFAI_PUBLIC_URL: 'https://agent.example.com' };
    microsoft.productUrl = (server = await serve(envOf(await STORAGE.embedded(), env))).url;
    admin = await server.addMember({ teams: {}, scim: {} });
  });
  after(() => (microsoft.stop(), endpoint.stop(), server?.kill()));

  it('gives its public address as the messaging endpoint', async () => {
    const setup = await admin.client.request('GET', `/api/orgs/${admin.org}/teams/setup`);
    assert.deepEqual([setup.isPublic, setup.endpoint], [true, 'https://agent.example.com/api/channels/teams/messages']);
  });

  it('still replies after kill -9 between the acknowledgement and the reply', async () => {
    const tenant = randomUUID();
    const person = microsoft.person(tenant);
    await server.operator.request('POST', '/api/chat-tenants', { channel: 'teams', tenant, org: admin.org });
    await admin.client.request('POST', `/api/orgs/${admin.org}/scim/v2/Users`, {
      userName: 'member@example.com',
      externalId: person.objectId,
    });
    endpoint.script(never, says('Two are open.'));
    assert.equal((await person.say('Which orders are open?')).status, 200);
    await until(() => endpoint.requests.length === 1);
    await server.kill();
    await server.start();
    await shown(person.chat, /Two are open/);
    assert.match(JSON.stringify(endpoint.requests[1].messages), /Which orders are open/);
    assert.equal(person.chat.messages.length, 1);
  });
});

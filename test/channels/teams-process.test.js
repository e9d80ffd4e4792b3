import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { says, startEndpoint } from '../support/endpoint.js';
import { shown } from '../support/microsoft-lab.js';
import { startMicrosoft } from '../support/microsoft.js';
import { envOf, serve } from '../support/process.js';
import { STORAGE } from '../support/storage.js';
import { never, refused, until } from '../support/turns.js';

describe('Teams, on a server in its own process', () => {
  let microsoft, endpoint, env, server, admin;
  const get = (path) => admin.client.request('GET', `/api/orgs/${admin.org}/teams/${path}`);
  before(async () => {
    [microsoft, endpoint] = await Promise.all([startMicrosoft(), startEndpoint()]);
    env = envOf(await STORAGE.embedded(), { ...endpoint.env, FFAI_PUBLIC_URL: 'https://agent.example.com' });
    microsoft.productUrl = (server = await serve(env)).url;
    admin = await server.addMember({ teams: {}, scim: {} });
  });
  after(() => (microsoft.stop(), endpoint.stop(), server?.kill()));

  it('answers 401 before it is set up, and tells the admin what is missing', async () => {
    assert.equal((await microsoft.person(randomUUID()).say('Hello')).status, 401);
    const { botFault, isPublic, endpoint: address } = await get('setup');
    assert.match(botFault, /FFAI_TEAMS_APP_ID/);
    assert.deepEqual([isPublic, address], [true, 'https://agent.example.com/api/channels/teams/messages']);
    await refused(get('package'), 409, 'not_set_up');
    assert.deepEqual(microsoft.requests, []);
  });

  it('still replies after kill -9 between the acknowledgement and the reply', async () => {
    const tenant = randomUUID();
    const person = microsoft.person(tenant);
    await server.operator.request('POST', '/api/chat-tenants', { channel: 'teams', tenant, org: admin.org });
    await admin.client.request('POST', `/api/orgs/${admin.org}/scim/v2/Users`, {
      userName: 'member@example.com',
      externalId: person.objectId,
    });
    await server.kill();
    Object.assign(env, microsoft.env);
    await server.start();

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

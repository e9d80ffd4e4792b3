import assert from 'node:assert/strict';
import { useLab } from '../support/lab.js';
import { envOf, ffai, serve } from '../support/process.js';
import { STORAGE } from '../support/storage.js';

const AS_OPERATOR = { 'ffai-as': 'operator' };

/** A jar of cookies. `copy` keeps what it holds now, as someone who had stolen them would. */
function browserAt(server, jar = new Map()) {
  async function send(method, path, body, more) {
    const headers = Object.entries({ cookie: [...jar].map((pair) => pair.join('=')).join('; '), origin: server.url, ...more });
    const response = await fetch(server.url + path, {
      method,
      body: JSON.stringify(body),
      headers: headers.filter(([, value]) => value !== undefined),
    });
    const cookies = response.headers.getSetCookie();
    for (const [name, value] of cookies.map((cookie) => cookie.split(/[=;]/))) value ? jar.set(name, value) : jar.delete(name);
    return { status: response.status, cookies, body: response.status === 204 ? undefined : await response.json() };
  }
  return {
    jar,
    send,
    copy: (at = server) => browserAt(at, new Map(jar)),
    open: (link) => send('POST', '/api/sign-in', { token: /#link=(\S+)/.exec(link)?.[1] ?? link }),
    operates: async () => (await send('GET', '/api/orgs', undefined, AS_OPERATOR)).status,
    switchTo: async (org, headers) => (await send('POST', '/api/sign-in/switch', { org }, headers)).status,
    async state() {
      const { status, body } = await send('GET', '/api/sign-in');
      assert.equal(status, 200);
      return { org: body.me?.org.id, operator: body.operator, others: body.others.map(({ id }) => id) };
    },
  };
}

const NOBODY = { org: undefined, operator: false, others: [] };

describe('The first run', () => {
  let server;
  after(() => server?.kill());

  it('makes the founder the operator, who opens the demo and comes back', async () => {
    const env = envOf(await STORAGE.embedded());
    server = await serve(env);
    const [browser, spare] = [browserAt(server), (await ffai(env, 'link')).out];
    assert.deepEqual((await browser.open(server.out)).body, { next: 'setup' });
    const { org: own, operator } = await browser.state();
    assert.deepEqual([operator, await browser.operates()], [true, 200]);
    const late = browserAt(server);
    assert.deepEqual([(await late.open(spare)).status, await late.state()], [401, NOBODY]);

    assert.equal((await browser.send('POST', '/api/demo')).status, 403);
    for (let runs = 0; runs < 2; runs++) {
      const { org } = (await browser.send('POST', '/api/demo', undefined, AS_OPERATOR)).body;
      assert.deepEqual(await browser.state(), { org, operator: true, others: [own] });
      assert.equal((await browser.send('GET', '/api/me')).body.member.name, 'Sample Admin');
      assert.equal((await browser.send('GET', '/api/projects')).body.items.length, 4);
    }
    assert.equal(await browser.switchTo(own), 204);
    assert.equal((await browser.send('GET', '/api/me')).body.org.name, 'My organisation');

    const link = (await ffai(env, 'link', '--operator')).out;
    assert.deepEqual([(await late.open(link)).body, await late.state()], [{ next: 'operator' }, { ...NOBODY, operator: true }]);
    assert.equal((await browserAt(server).open(link)).status, 401);
  });
});

describe('A browser', () => {
  const lab = useLab();
  let browser;
  const identity = () => lab.server.service('identity');
  const enter = async ({ caller }) => browser.open(await (await identity()).createLink(caller, 'operator'));
  const withKey = (operatorKey = lab.server.operatorKey) => browser.send('POST', '/api/sign-in', { operatorKey });
  beforeEach(async () => {
    browser = browserAt(lab.server);
    await lab.sql('delete from sign_in_failures');
  });

  it("is the operator only when it asks to be, from this server's page, and for 12 hours", async () => {
    await enter(lab.member);
    assert.match((await withKey()).cookies[0], /^ffai_operator=.*Max-Age=43200; .*HttpOnly; SameSite=Lax/);
    assert.deepEqual([await browser.operates(), (await browser.send('GET', '/api/orgs')).status], [200, 403]);
    const create = async (origin) =>
      (await browser.send('POST', '/api/orgs', { name: 'New' }, { ...AS_OPERATOR, origin })).status;
    assert.deepEqual(
      [await create(undefined), await create('http://localhost:1'), await create('null'), await create(lab.server.url)],
      [403, 403, 403, 201],
    );
    await lab.sql("update credentials set expires_at = expires_at - interval '12 hours' where kind = 'operator'");
    assert.deepEqual([await browser.operates(), await browser.state()], [401, { ...NOBODY, org: lab.member.caller.org }]);
  });

  it("is not the operator by a member's link, an invitation, or a token put in another's place", async () => {
    const { link } = await lab.admin('POST', '/invitations', { email: 'second.admin@example.com', roles: ['admin'] });
    assert.deepEqual([(await browser.open(link)).status, await browser.operates()], [204, 401]);
    assert.deepEqual([(await enter(lab.member)).status, await browser.operates()], [204, 401]);
    const links = [await (await identity()).createOperatorLink(), await (await identity()).createLink(undefined, 'operator')];
    for (const token of [browser.jar.get('ffai_session'), lab.member.key, lab.server.operatorKey, ...links])
      assert.equal(await browserAt(lab.server, new Map([['ffai_operator', token]])).operates(), 401);

    await withKey();
    const token = browser.jar.get('ffai_operator');
    assert.deepEqual(await browserAt(lab.server, new Map([['ffai_session', token]])).state(), NOBODY);
    assert.equal((await browser.send('GET', '/api/orgs', undefined, { authorization: `Bearer ${token}` })).status, 401);
    assert.equal((await browserAt(lab.server).open(token)).status, 401);
    await (await identity()).createOperatorLink();
    assert.equal((await browserAt(lab.server).open(links[0])).status, 401);
  });

  it("has only so many tries at the operator's key", async () => {
    for (const body of [{}, { token: 'a', operatorKey: 'b' }])
      assert.equal((await browser.send('POST', '/api/sign-in', body)).status, 400);
    for (let tries = 0; tries < 20; tries++) assert.equal((await withKey(tries ? 'wrong' : '')).status, 401);
    assert.deepEqual([(await withKey()).status, await browser.state()], [429, NOBODY]);
  });

  it('keeps a sign-in for each organisation, and opens none by an equal address', async () => {
    const [here, there, namesake] = [lab.member, await lab.server.addMember(), await lab.server.addMember()];
    const [a, b, c] = [here, there, namesake].map(({ caller }) => caller.org);
    await lab.as(namesake)('POST', '/members', { email: (await there.client.me()).member.email });
    await enter(here);
    await enter(there);
    assert.deepEqual(await browser.state(), { org: b, operator: false, others: [a] });
    assert.equal((await browser.send('GET', `/api/orgs/${a}/members`)).status, 404);
    assert.deepEqual(
      [await browser.switchTo(c), await browser.switchTo(a, { origin: 'http://localhost:1' }), await browser.switchTo(a)],
      [404, 403, 204],
    );
    assert.deepEqual(await browser.state(), { org: a, operator: false, others: [b] });

    const before = browser.copy();
    await enter(await lab.colleague());
    assert.deepEqual([await browser.state(), await before.state()], [{ org: a, operator: false, others: [b] }, NOBODY]);
    await lab.server.operator.request('PATCH', `/api/orgs/${b}`, { suspended: true });
    assert.deepEqual([await browser.switchTo(b), (await browser.state()).others], [404, []]);
    await lab.server.operator.request('DELETE', `/api/orgs/${b}`);
    assert.deepEqual((await browser.state()).others, []);
  });

  it('hands nothing on to the next person once it looks signed out', async () => {
    const colleague = await lab.colleague();
    await enter(await lab.server.addMember());
    await enter(colleague);
    await lab.admin('PATCH', `/members/${colleague.caller.member}`, { status: 'suspended' });
    assert.deepEqual(await browser.state(), NOBODY);
    await enter(lab.member);
    assert.deepEqual(await browser.state(), { ...NOBODY, org: lab.member.caller.org });
  });

  it('signs out as the operator alone, or as a member from everything', async () => {
    const other = await lab.server.addMember();
    await enter(other);
    await enter(lab.member);
    await withKey();
    let before = browser.copy();
    await browser.send('POST', '/api/sign-out', undefined, AS_OPERATOR);
    assert.deepEqual(await before.state(), { org: lab.member.caller.org, operator: false, others: [other.caller.org] });

    await withKey();
    before = browser.copy();
    await browser.send('POST', '/api/sign-out');
    assert.deepEqual([browser.jar.size, await before.state()], [0, NOBODY]);
    assert.deepEqual(await browserAt(lab.server, new Map([['ffai_session', before.jar.get('ffai_others')]])).state(), NOBODY);
  });

  it('is no longer the operator once the key that it gave has changed', async () => {
    const [byLink, { operatorKey }] = [browserAt(lab.server), lab.server];
    await byLink.open(await (await identity()).createOperatorLink());
    await withKey();
    for (const [key, status] of [
      [operatorKey, 200],
      ['x'.repeat(32), 401],
    ]) {
      await lab.server.stop();
      lab.server = await lab.start({ env: { ...lab.storage.env, FFAI_OPERATOR_KEY: key } });
      assert.deepEqual([await browser.copy(lab.server).operates(), await byLink.copy(lab.server).operates()], [status, 200]);
    }
  });
});

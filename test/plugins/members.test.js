import assert from 'node:assert/strict';
import { Client } from 'ffai-agent/sdk/client';
import { calls, useLab } from '../support/lab.js';
import { signInWith, startMailServer, usePeer } from '../support/peers.js';
import { describeOnBoth } from '../support/storage.js';
import { gate, never, refused, until } from '../support/turns.js';

describeOnBoth('Members and organisations', (storage) => {
  const lab = useLab({ storage });
  const linkFor = async ({ caller }) => (await lab.server.service('identity')).createLink(caller, 'operator');
  const operator = (method, path = '', body) =>
    lab.server.operator.request(method, `/api/orgs/${lab.member.caller.org}${path}`, body);

  async function running(member) {
    const began = gate();
    lab.model.script(() => (began.open(), never()));
    const turn = lab.newSession(member).say();
    await began;
    return { turn };
  }

  it("ends a suspended member's keys, browser sessions, links and running turn, for good", async () => {
    const colleague = await lab.colleague();
    const [browser, link, { turn }] = [
      await signInWith(lab.server.url, await linkFor(colleague)),
      await linkFor(colleague),
      await running(colleague),
    ];
    for (const status of ['suspended', 'active']) {
      await lab.admin('PATCH', `/members/${colleague.caller.member}`, { status });
      await refused(colleague.client.me(), 401);
      assert.deepEqual([(await browser.me()).status, (await turn).subtype], [401, 'cancelled']);
    }
    assert.equal((await signInWith(lab.server.url, link)).status, 401);
    assert.equal((await (await signInWith(lab.server.url, await linkFor(colleague))).me()).status, 200);
  });

  it('keeps the last admin, whichever way they would go, also when two remove each other', async () => {
    const self = `/members/${lab.member.caller.member}`;
    await lab.admin('POST', '/service-accounts', { name: 'Robot', role: 'admin' });
    await lab.admin('POST', '/members', { email: 'mistyped@example.com', role: 'admin' });
    for (const request of [
      ['DELETE', self],
      ['PATCH', self, { status: 'suspended' }],
      ['PATCH', self, { role: 'member' }],
    ])
      await refused(operator(...request), 409, 'last_admin');
    const other = await lab.colleague('admin');
    const both = await Promise.allSettled([
      operator('DELETE', self),
      operator('PATCH', `/members/${other.caller.member}`, { role: 'member' }),
    ]);
    assert.deepEqual(both.map(({ reason }) => reason?.code).sort(), ['last_admin', undefined]);
  });

  it('lets nobody give, or touch someone who has, a right that they lack', async () => {
    await lab.admin('PUT', '/roles/people', { permissions: ['members.manage', 'roles.manage', 'rules.manage'] });
    const manager = await lab.colleague('people');
    const [as, admin] = [lab.as(manager), `/members/${lab.member.caller.member}`];
    const { id: robot } = await lab.admin('POST', '/service-accounts', { name: 'Robot', role: 'admin' });
    const { id: invited } = await lab.admin('POST', '/invitations', { email: 'boss@example.com', roles: ['admin'] });
    const REFUSED = [
      ['PATCH', `/members/${manager.caller.member}`, { role: 'admin' }],
      ['POST', '/members', { email: 'a@example.com', role: 'auditor' }],
      ['PATCH', admin, { email: 'mine@example.com' }],
      ['PATCH', `/members/${(await lab.colleague()).caller.member}`, { email: 'mine@example.com' }],
      ['DELETE', admin],
      ['PUT', '/roles/people', { permissions: ['audit.read'] }],
      ['PUT', '/roles/people', { dataScope: 'organisation' }],
      ['PUT', '/roles/admin', { groups: ['everyone'] }],
      ['POST', `/members/${robot}/keys`, {}],
      ['POST', `/members/${invited}/invitation`],
      ['POST', '/rules', { effect: 'grant', rule: 'lab_guarded' }],
    ];
    for (const request of REFUSED) await refused(as(...request), 403);
    assert.ok((await as('POST', '/members', { email: 'b@example.com' })).id);
  });

  it("keeps a manager within their own department's data", async () => {
    const [ours, theirs] = [
      await lab.admin('POST', '/departments', { name: 'Ours' }),
      await lab.admin('POST', '/departments', { name: 'Theirs' }),
    ];
    await lab.admin('PUT', '/roles/lead', { permissions: ['members.manage'], dataScope: 'department' });
    const lead = await lab.colleague('lead');
    await lab.admin('PATCH', `/members/${lead.caller.member}`, { department: ours.id });
    const robot = await lab.admin('POST', '/service-accounts', { name: 'Robot', role: 'lead', department: theirs.id });
    await refused(lab.as(lead)('PATCH', `/members/${lead.caller.member}`, { department: theirs.id }), 403);
    await refused(lab.as(lead)('POST', `/members/${robot.id}/keys`, {}), 403);
    assert.ok((await lab.as(lead)('POST', '/members', { email: 'a@example.com', role: 'lead', department: ours.id })).id);
  });

  it("ends a link when its member's address or roles change", async () => {
    for (const [n, change] of [{ role: 'admin' }, { email: 'right@example.com' }].entries()) {
      const { id, link } = await lab.admin('POST', '/invitations', { email: `${n}@example.com` });
      await lab.admin('PATCH', `/members/${id}`, change);
      assert.equal((await signInWith(lab.server.url, link)).status, 401);
    }
  });

  it('keeps departments a tree', async () => {
    const { id: top } = await lab.admin('POST', '/departments', { name: 'Sales' });
    const { id: below } = await lab.admin('POST', '/departments', { name: 'North', parent: top });
    await refused(lab.admin('POST', '/departments', { name: 'SALES' }), 409, 'department_exists');
    await refused(lab.admin('PATCH', `/departments/${top}`, { parent: below }), 409, 'department_cycle');
    await refused(lab.admin('DELETE', `/departments/${top}`), 409, 'department_in_use');
    const stranger = lab.as(await lab.server.addMember());
    await refused(stranger('POST', '/departments', { name: 'Spy', parent: top }), 400);
    await refused(stranger('POST', '/members', { email: 'a@example.com', department: top }), 400);
    await lab.admin('PATCH', `/departments/${below}`, { parent: null });
    await lab.admin('DELETE', `/departments/${top}`);
    assert.deepEqual((await lab.admin('GET', '/departments')).items, [{ id: below, name: 'North', parent: null }]);
  });

  it('gives keys scopes, an expiry and a last use', async () => {
    const keys = `/members/${lab.member.caller.member}/keys`;
    const clientOf = ({ key }) => new Client({ baseUrl: lab.server.url, key });
    const as = (made) => lab.as({ caller: lab.member.caller, client: clientOf(made) });
    const [reader, chatter] = [
      await lab.admin('POST', keys, { name: 'Reports', scopes: ['usage.read'] }),
      await lab.admin('POST', keys, { scopes: ['chat'] }),
    ];
    const lastUse = async () => (await lab.admin('GET', keys)).items.find(({ id }) => id === reader.id).lastUsedAt;
    assert.equal(await lastUse(), null);
    await as(reader)('GET', '/usage');
    await until(lastUse);
    await clientOf(chatter).sessions();
    for (const attempt of [
      () => clientOf(reader).sessions(),
      () => as(reader)('GET', '/audit'),
      () => as(chatter)('GET', '/usage'),
      () => as(chatter)('POST', keys, {}),
      () => as(chatter)('GET', keys),
    ])
      await refused(attempt(), 403);
    await refused(lab.admin('POST', keys, { scopes: ['everything'] }), 400);

    const brief = await lab.admin('POST', keys, { expiresAt: new Date(Date.now() + 3000).toISOString() });
    assert.equal((await as(brief)('POST', keys, { expiresAt: '2999-01-01T00:00:00Z' })).expiresAt, brief.expiresAt);
    await until(() =>
      clientOf(brief)
        .me()
        .then(
          () => false,
          ({ status }) => status === 401,
        ),
    );
  });

  it('gives a service account keys and no link', async () => {
    const { id } = await lab.admin('POST', '/service-accounts', { name: 'Nightly job', role: 'auditor' });
    const { key } = await lab.admin('POST', `/members/${id}/keys`, {});
    assert.deepEqual((await new Client({ baseUrl: lab.server.url, key }).me()).member.roles, ['auditor']);
    await refused(linkFor({ caller: { org: lab.member.caller.org, member: id } }), 404);
  });

  it('hands over an invitation when there is no mail, but never a link to an account in use', async () => {
    const first = await lab.admin('POST', '/invitations', { email: 'new@example.com' });
    const second = await lab.admin('POST', `/members/${first.id}/invitation`);
    assert.deepEqual(
      [
        first.mailed,
        (await signInWith(lab.server.url, first.link)).status,
        (await signInWith(lab.server.url, second.link)).status,
      ],
      [false, 401, 204],
    );
    await refused(lab.admin('POST', `/members/${first.id}/invitation`), 409, 'not_invited');
  });

  it('suspends, exports and deletes one organisation, and no other', async () => {
    const other = await lab.server.addMember();
    lab.model.script(
      calls(['notebook_save', { text: 'Ours; \0' }]),
      ...Array(2).fill(calls(...Array(60).fill('read'))),
      'Ok.',
      'Theirs.',
    );
    await lab.session.edit();
    await lab.newSession(other).say();
    await lab.admin('PUT', '/secrets/crm', { value: 'a-long-secret-value' });
    await lab.admin('POST', '/audit/checkpoints');
    await refused(lab.admin('PATCH', '', { suspended: true }), 403);
    await refused(operator('DELETE'), 409, 'not_suspended');

    const { turn } = await running(lab.member);
    await operator('PATCH', '', { suspended: true });
    assert.equal((await turn).subtype, 'cancelled');
    await refused(lab.member.client.me(), 401);
    await operator('PATCH', '', { suspended: false });
    await lab.member.client.me();

    const { org } = lab.member.caller;
    const text = await (await lab.fetch('/export', { headers: { authorization: `Bearer ${lab.server.operatorKey}` } })).text();
    const rows = text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const count = (name) => rows.filter(({ table }) => table === name).length;
    assert.ok(rows.every(({ row }) => row.org === org));
    assert.deepEqual([count('messages'), count('notebook_entries'), count('secrets'), count('credentials')], [127, 1, 0, 0]);
    assert.deepEqual([{ n: count('events') }], await lab.sql('select count(*)::int as n from events where org = $1', [org]));

    await operator('PATCH', '', { suspended: true });
    await operator('DELETE');
    await refused(operator('GET', '/members'), 404);
    const left = [];
    for (const { name } of await lab.sql(
      "select table_name as name from information_schema.columns where column_name = 'org' and table_schema = 'public' order by 1",
    )) {
      if ((await lab.sql(`select from ${name} where org = $1 ${name === 'events' ? 'and not of_org' : ''}`, [org])).length > 0)
        left.push(name);
    }
    assert.deepEqual(left, ['checkpoints', 'org_chains', 'org_versions']);
    assert.equal((await lab.as(other)('GET', '/audit/verify')).chains, 2);
  });

  it("enters every admin act in the organisation's chain, with who did it", async () => {
    const {
      caller: { member },
    } = await lab.colleague();
    const ids = {};
    const ACTS = [
      ['org.changed', 'PATCH', '', { name: 'Renamed' }],
      ['role.saved', 'PUT', '/roles/clerk', { permissions: ['usage.read'] }],
      ['role.deleted', 'DELETE', '/roles/clerk'],
      ['department.added', 'POST', '/departments', { name: 'Sales' }],
      ['department.changed', 'PATCH', () => `/departments/${ids['department.added']}`, { name: 'Trade' }],
      ['department.deleted', 'DELETE', () => `/departments/${ids['department.added']}`],
      ['rule.added', 'POST', '/rules', { effect: 'deny', rule: 'lab_write' }],
      ['rule.deleted', 'DELETE', () => `/rules/${ids['rule.added']}`],
      ['member.added', 'POST', '/service-accounts', { name: 'Robot' }],
      ['key.created', 'POST', () => `/members/${ids['member.added']}/keys`, {}],
      ['key.revoked', 'DELETE', () => `/members/${ids['member.added']}/keys/${ids['key.created']}`],
      ['link.created', 'POST', '/invitations', { email: 'new@example.com' }],
      ['plugin.set', 'PUT', '/plugins/todos', { enabled: false }],
      ['secret.saved', 'PUT', '/secrets/crm', { value: 'a-long-secret-value' }],
      ['secret.deleted', 'DELETE', '/secrets/crm'],
      ['quota.set', 'PUT', '/quota', { monthlyUsd: 5 }],
      ['quota.set', 'PUT', `/members/${member}/quota`, { monthlyUsd: 1 }],
      ['prices.set', 'PUT', '/prices', {}],
      ['member.changed', 'PATCH', `/members/${member}`, { role: 'auditor' }],
      ['member.suspended', 'PATCH', `/members/${member}`, { status: 'suspended' }],
      ['content.erased', 'POST', '/erasures', { member }],
      ['member.removed', 'DELETE', `/members/${member}`],
    ];
    for (const [type, method, path, body] of ACTS) {
      ids[type] = (await lab.admin(method, typeof path === 'function' ? path() : path, body))?.id;
      const [last] = (await lab.admin('GET', '/audit?limit=1')).items;
      assert.deepEqual([last.type, last.actor], [type, `member:${lab.member.caller.member}`]);
    }
    assert.doesNotMatch(JSON.stringify(await lab.events()), /example\.com|a-long-secret/);
  });
});

describe('Sign-in by mail, behind a proxy', () => {
  const env = { FFAI_TRUSTED_PROXIES: '127.0.0.1' };
  const mail = usePeer(startMailServer, env);
  const lab = useLab({ env });
  const post = (path, body, from = '192.0.2.1') =>
    fetch(lab.server.url + path, { method: 'POST', body: JSON.stringify(body), headers: { 'x-forwarded-for': from } });
  const mailsTo = (address) => mail.messages.filter(({ to }) => to.includes(address));

  it('mails an invitation, and later a link for each organisation that the person belongs to', async () => {
    const invited = await lab.admin('POST', '/invitations', { email: 'Both@Example.com' });
    assert.deepEqual([invited.mailed, invited.link], [true, undefined]);
    const browser = await signInWith(lab.server.url, mailsTo('both@example.com')[0].text);
    assert.equal((await (await browser.me()).json()).member.id, invited.id);
    assert.deepEqual(
      (await lab.events('type=member.signed_in')).map(({ actor }) => actor),
      [`member:${invited.id}`],
    );

    const [second, federated] = [lab.as(await lab.server.addMember()), lab.as(await lab.server.addMember())];
    await federated('PUT', '/plugins/oidc', { enabled: true, config: { issuer: 'http://127.0.0.1/', clientId: 'x' } });
    for (const admin of [federated, second]) await admin('POST', '/members', { email: 'both@example.com' });
    for (const email of ['nobody@example.com', 'both@example.com'])
      assert.equal((await post('/api/sign-in/mail', { email })).status, 204);
    await until(() => mailsTo('both@example.com').length === 3);
    assert.deepEqual(
      [await federated('GET', '/audit?type=link.created'), mailsTo('nobody@example.com')],
      [{ items: [], nextCursor: null }, []],
    );
  });

  it('refuses an address whose sign-ins keep failing, and no other, and never a key', async () => {
    const statuses = await Promise.all(
      Array.from(
        { length: 25 },
        async (_, n) => (await post('/api/sign-in', { token: 'wrong' }, `203.0.113.${n}, 192.0.2.7`)).status,
      ),
    );
    assert.deepEqual(statuses.sort(), [...Array(20).fill(401), ...Array(5).fill(429)]);
    const token = await (await lab.server.service('identity')).createLink(lab.member.caller, 'operator');
    const limited = await post('/api/sign-in', { token }, '192.0.2.7');
    assert.ok(limited.status === 429 && limited.headers.get('retry-after') > 1);
    assert.equal((await lab.fetch('/members', { headers: { 'x-forwarded-for': '192.0.2.7' } })).status, 200);
    assert.equal((await post('/api/sign-in', { token }, '192.0.2.8')).status, 204);
  });
});

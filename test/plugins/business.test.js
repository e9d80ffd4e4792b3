import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createOnce, defineEntity } from 'ffai-agent/sdk';
import { Client } from 'ffai-agent/sdk/client';
import { calls, useLab } from '../support/lab.js';
import { envOf, ffai, serve } from '../support/process.js';
import { STORAGE, describeOnBoth } from '../support/storage.js';
import { refused, sessionOf } from '../support/turns.js';

describeOnBoth('Projects and approvals', (storage) => {
  const lab = useLab({ storage });
  const switchOn = async (admin) => {
    for (const id of ['projects', 'approvals']) await lab.as(admin)('PUT', `/plugins/${id}`, { enabled: true });
    return admin;
  };
  const get = (who, path) => who.client.request('GET', `/api${path}`);
  const post = (who, path, body, idempotencyKey) => who.client.request('POST', `/api${path}`, body, { idempotencyKey });
  const numbers = async (who, path) => (await get(who, path)).items.map(({ number }) => number);
  const trail = async (type) => (await lab.events()).filter((event) => event.type === type);
  /** One call in a turn, confirmed if need be. Returns its output. */
  async function call(who, name, input) {
    lab.model.script(calls([name, input]), 'Done.');
    const session = lab.newSession(who);
    const turn = await session.say();
    return (turn.result.requestId ? await session.answer(turn) : turn).outputs[0];
  }
  async function submitted(who, title = 'A request') {
    return (await post(who, `/approvals/${(await post(who, '/approvals', { title })).number}/submit`)).number;
  }
  beforeEach(() => switchOn(lab.member));

  it('are off until an admin switches them on', async () => {
    const other = await lab.server.addMember();
    for (const path of ['/projects', '/approvals']) await refused(get(other, path), 404, 'plugin_off');
    lab.model.script('Hello.');
    await lab.newSession(other).say();
    assert.deepEqual(
      lab.model.requests[0].tools.filter(({ name }) => /^(projects|approvals)_/.test(name)),
      [],
    );
  });

  it('give the same project by tool and by route', async () => {
    const made = await call(lab.member, 'projects_create', { name: 'Website', dueOn: '2030-01-31' });
    assert.deepEqual([made.number, made.status, made.owner.id], [1, 'planned', lab.member.caller.member]);
    assert.deepEqual(await get(lab.member, '/projects/1'), made);
    await call(lab.member, 'projects_update', { number: 1, status: 'at_risk' });
    const changed = await lab.member.client.request('PATCH', '/api/projects/1', { dueOn: null });
    assert.deepEqual([changed.name, changed.status, changed.dueOn], ['Website', 'at_risk', null]);
    assert.deepEqual(await call(lab.member, 'projects_get', { number: 1 }), changed);
    assert.deepEqual(await call(lab.member, 'projects_search', { status: 'at_risk' }), await get(lab.member, '/projects'));
    assert.deepEqual(await numbers(lab.member, '/projects?status=done'), []);
    assert.deepEqual(
      (await trail('project.changed')).map(({ payload }) => payload.fields),
      [['status'], ['dueOn']],
    );
  });

  it('take a request from draft to decision, which is confirmed even where edits are not', async () => {
    const asker = await lab.colleague();
    const { number } = await call(asker, 'approvals_create', { title: 'Monitor', amount: '180.10', currency: 'EUR' });
    assert.deepEqual(await numbers(lab.member, '/approvals'), []);
    for (const step of ['submit', 'approve']) await refused(post(lab.member, `/approvals/${number}/${step}`), 404);
    assert.equal((await call(asker, 'approvals_submit', { number })).status, 'pending');
    await refused(post(asker, `/approvals/${number}/submit`), 409, 'not_draft');

    lab.model.script(calls(['approvals_approve', { number, comment: 'Fine.' }]), 'Done.');
    const asked = await lab.session.edit();
    assert.equal((await get(asker, `/approvals/${number}`)).status, 'pending');
    await lab.session.answer(asked);
    const { status, decider, comment, amount } = await call(asker, 'approvals_get', { number });
    assert.deepEqual([status, decider.id, comment, amount], ['approved', lab.member.caller.member, 'Fine.', '180.10']);
    assert.match((await call(lab.member, 'approvals_reject', { number, comment: 'No.' })).message, /already approved/);
    assert.equal(
      (await call(lab.member, 'approvals_reject', { number: await submitted(asker), comment: 'No.' })).status,
      'rejected',
    );
  });

  it('let nobody decide their own request, not even an admin', async () => {
    const number = await submitted(lab.member);
    for (const step of ['approve', 'reject']) {
      await refused(post(lab.member, `/approvals/${number}/${step}`, { comment: 'Mine.' }), 403, 'own_request');
      assert.match((await call(lab.member, `approvals_${step}`, { number, comment: 'Mine.' })).message, /their own request/);
    }
    assert.deepEqual(await numbers(lab.member, '/approvals?status=pending&from=me'), [number]);
    assert.deepEqual(await numbers(lab.member, '/approvals?from=others'), []);
  });

  it('settle simultaneous decisions once', async () => {
    const [asker, second] = [await lab.colleague(), await lab.colleague('admin')];
    const number = await submitted(asker);
    const tries = await Promise.allSettled(
      [lab.member, second].flatMap((who) =>
        ['approve', 'reject'].map((step) => post(who, `/approvals/${number}/${step}`, { comment: step })),
      ),
    );
    assert.deepEqual(
      tries.flatMap(({ reason }) => reason?.code ?? []),
      Array(3).fill('not_pending'),
    );
    assert.deepEqual(await get(asker, `/approvals/${number}`), tries.find(({ value }) => value).value);
    assert.equal([...(await trail('approval.approved')), ...(await trail('approval.rejected'))].length, 1);
  });

  it("keep to each member's data scope", async () => {
    const { id: top } = await lab.admin('POST', '/departments', { name: 'Top' });
    const { id: below } = await lab.admin('POST', '/departments', { name: 'Below', parent: top });
    const { id: apart } = await lab.admin('POST', '/departments', { name: 'Apart' });
    const permissions = ['projects.read', 'projects.write', 'approvals.read', 'approvals.decide'];
    await lab.admin('PUT', '/roles/lead', { permissions, dataScope: 'department' });
    await lab.admin('PUT', '/roles/head', { permissions, dataScope: 'department_and_below' });
    const placed = async (department, role) => {
      const who = await lab.colleague(role);
      await lab.admin('PATCH', `/members/${who.caller.member}`, { department });
      return who;
    };
    const staff = [await placed(top), await placed(below), await placed(apart)];
    for (const who of staff) {
      await post(who, '/projects', { name: 'Work' });
      await submitted(who, 'Work');
    }
    const [lead, head] = [await placed(top, 'lead'), await placed(top, 'head')];
    for (const [who, seen] of [
      [staff[1], [2]],
      [lead, [1]],
      [head, [2, 1]],
      [lab.member, [3, 2, 1]],
    ]) {
      for (const id of ['projects', 'approvals']) {
        assert.deepEqual(await numbers(who, `/${id}`), seen);
        assert.deepEqual(
          (await call(who, `${id}_search`, { text: 'work' })).items.map(({ number }) => number),
          seen,
        );
      }
    }
    await refused(lead.client.request('PATCH', '/api/projects/2', { status: 'nonsense' }), 404);
    assert.match((await call(lead, 'projects_update', { number: 2, status: 'done' })).message, /no such project/);
    await refused(post(lead, '/approvals/2/approve'), 404);
    assert.equal((await post(head, '/approvals/2/approve')).status, 'approved');
  });

  it('need their permissions, by tool and by route', async () => {
    await lab.admin('PUT', '/roles/reader', { permissions: ['projects.read', 'approvals.read'], dataScope: 'organisation' });
    const [reader, member, number] = [await lab.colleague('reader'), await lab.colleague(), await submitted(lab.member)];
    await refused(post(reader, '/projects', { name: 'No' }), 403, 'forbidden');
    await refused(post(reader, '/approvals', { title: 'No' }), 403, 'forbidden');
    for (const who of [reader, member]) await refused(post(who, `/approvals/${number}/approve`), 403, 'forbidden');
    await call(reader, 'approvals_approve', { number });
    assert.deepEqual(
      lab.model.requests[0].tools
        .map(({ name }) => name)
        .filter((name) => /^(projects|approvals)_/.test(name))
        .sort(),
      ['approvals_get', 'approvals_search', 'projects_get', 'projects_search'],
    );
    assert.equal((await get(reader, `/approvals/${number}`)).status, 'pending');
  });

  it('keep two organisations apart', async () => {
    const other = await switchOn(await lab.server.addMember());
    await post(lab.member, '/projects', { name: 'Ours' }, 'same');
    await submitted(lab.member);
    for (const path of ['/projects', '/approvals']) assert.deepEqual(await numbers(other, path), []);
    await refused(post(other, '/approvals/1/approve'), 404);
    assert.equal((await post(other, '/projects', { name: 'Theirs' }, 'same')).number, 1);
    await call(other, 'projects_update', { number: 1, name: 'Renamed' });
    assert.equal((await get(lab.member, '/projects/1')).name, 'Ours');
  });

  for (const [path, field, event] of [
    ['/projects', 'name', 'project.created'],
    ['/approvals', 'title', 'approval.created'],
  ]) {
    it(`make one record of a retried POST to ${path}, and number the others in turn`, async () => {
      const atOnce = (keyOf) => Promise.all([0, 1, 2, 3].map(() => post(lab.member, path, { [field]: 'Once' }, keyOf())));
      assert.deepEqual(
        (await atOnce(() => 'key')).map(({ number }) => number),
        [1, 1, 1, 1],
      );
      assert.equal((await trail(event)).length, 1);
      await refused(post(lab.member, path, { [field]: 'Different' }, 'key'), 422, 'idempotency_key_reused');
      assert.deepEqual((await atOnce(() => undefined)).map(({ number }) => number).sort(), [2, 3, 4, 5]);
      assert.equal((await post(await lab.colleague(), path, { [field]: 'Once' }, 'key')).number, 6);
    });

    it(`search ${path} for text as it is written, a page at a time`, async () => {
      for (const text of ['100% done', '1000 done', 'a_b', 'axb', 'C:\\new "it\'s"', '年度预算审批', 'ＡＢＣ Café'])
        await post(lab.member, path, { [field]: text });
      const expected = {
        '%': [1],
        '0%': [1],
        a_b: [3],
        '\\': [5],
        '"it\'s"': [5],
        预算: [6],
        算: [6],
        预批: [],
        'CAFÉ abc': [7],
        '\0': [],
        '?': [],
        '％': [1],
        "');--": [],
      };
      for (const [text, found] of Object.entries(expected))
        assert.deepEqual(await numbers(lab.member, `${path}?text=${encodeURIComponent(text)}`), found, text);
      const first = await get(lab.member, `${path}?text=done&limit=1`);
      const second = await get(lab.member, `${path}?text=done&limit=1&cursor=${first.nextCursor}`);
      assert.deepEqual([first.items[0].number, second.items[0].number, second.nextCursor], [2, 1, null]);
    });

    it(`find the records of ${path} that are older than the search column`, async () => {
      await post(lab.member, path, { [field]: 'ＡＢ 5%_\\n "预算"\nLine\0' });
      const migration = readFileSync(new URL(`../../plugins${path}/migrations/0002-search-text.sql`, import.meta.url), 'utf8');
      const update = migration.slice(migration.indexOf('update ')).replace(/;\s*$/, ' where org = $1');
      await lab.sql(update.replace(/=[^]* where/, "= '' where"), [lab.member.caller.org]);
      const search = (text) => numbers(lab.member, `${path}?text=${encodeURIComponent(text)}`);
      assert.deepEqual(await search('ab'), []);
      await lab.sql(update, [lab.member.caller.org]);
      assert.deepEqual([await search('ab 5%_\\n "预算" line'), await search('nline')], [[1], []]);
    });
  }

  it('find an old project behind a thousand newer ones', async () => {
    await post(lab.member, '/projects', { name: 'Needle' });
    await lab.sql(
      `insert into projects select org, n, owner, null, 'Hay', '', 'done', '', null, n::text, '', now(), now(), 'hay'
       from projects, generate_series(2, 1001) n where org = $1`,
      [lab.member.caller.org],
    );
    assert.deepEqual(await numbers(lab.member, '/projects?text=needle'), [1]);
    assert.equal((await lab.member.client.all('/api/projects?text=hay')).length, 1000);
  });

  it('find a project by what it says now', async () => {
    await post(lab.member, '/projects', { name: 'Old', description: 'Kept' });
    await lab.member.client.request('PATCH', '/api/projects/1', { name: 'New' });
    assert.deepEqual(
      [await numbers(lab.member, '/projects?text=old'), await numbers(lab.member, '/projects?text=new+kept')],
      [[], [1]],
    );
  });

  it('refuse an empty Idempotency-Key, as a turn does', async () => {
    const headers = { authorization: `Bearer ${lab.member.key}`, 'idempotency-key': '' };
    for (const [path, body] of [
      ['projects', { name: 'A' }],
      [`sessions/${randomUUID()}/messages`, { text: 'Hello' }],
    ]) {
      const response = await fetch(`${lab.server.url}/api/${path}`, { method: 'POST', headers, body: JSON.stringify(body) });
      assert.deepEqual([response.status, (await response.json()).code], [400, 'invalid_header']);
    }
  });

  it('take the next number when another replica is first, and give up on any other unique key', async () => {
    await lab.sql(
      'create table if not exists rooms (org uuid, number integer, name text, idempotency_key text, fingerprint text, primary key (org, number), unique (org, name))',
    );
    const fields = { org: 'uuid', number: 'integer', name: 'text', idempotencyKey: 'text', fingerprint: 'text' };
    const Rooms = defineEntity({ table: 'rooms', key: ['org', 'number'], fields });
    const [database, { org }] = [await lab.server.service('database'), lab.member.caller];
    const overtaken = {
      scoped: () => ({
        ...database.scoped(org),
        async transaction(work) {
          await lab.sql("insert into rooms values ($1, 1, 'Theirs', '', '') on conflict do nothing", [org]);
          return database.scoped(org).transaction(work);
        },
      }),
    };
    const create = () => createOnce(overtaken, Rooms, { org, own: {}, input: {}, row: { name: 'Ours' }, alongside() {} });
    assert.equal(await create(), 2);
    await assert.rejects(create(), { code: 'already_exists' });
    await lab.sql('drop table rooms');
  });

  it('say what is wrong with bad input', async () => {
    const number = await submitted(await lab.colleague());
    for (const [path, body, message] of [
      ['/projects', { name: ' ' }, /not blank/],
      ['/projects', { name: 'A', dueOn: '2030-02-30' }, /YYYY-MM-DD/],
      ['/projects', { name: 'A', owner: randomUUID() }, /owner is not a known field/],
      ['/approvals', { title: 'A', amount: '5' }, /currency/],
      ['/approvals', { title: 'A', amount: '-5', currency: 'USD' }, /A decimal/],
      [`/approvals/${number}/reject`, {}, /comment is required/],
    ])
      await assert.rejects(post(lab.member, path, body), { status: 400, message });
    await refused(post(lab.member, '/projects', { name: 'A' }, 'k'.repeat(256)), 400, 'invalid_header');
    await refused(get(lab.member, '/projects?status=late'), 400, 'invalid_query');
    for (const path of ['/projects/abc', '/approvals/99999999999']) await refused(get(lab.member, path), 404);
    assert.match((await call(lab.member, 'projects_update', { number: 1 })).message, /at least one of/);
  });

  it('bring their skills to those who have the tools', async () => {
    const skillsOf = async (who) => (await get(who, '/me/skills')).items.map(({ name, warnings }) => [name, ...warnings].join());
    assert.deepEqual(await skillsOf(lab.member), ['meeting-minutes', 'project-status', 'review-approvals']);
    assert.deepEqual(await skillsOf(await lab.colleague()), ['meeting-minutes', 'project-status']);
    assert.deepEqual(await skillsOf(await lab.server.addMember()), ['meeting-minutes']);

    lab.model.script(calls('projects_search'), calls(['projects_create', { name: 'No' }]), 'Done.');
    const { outputs } = await lab.session.say('/project-status', { permissionMode: 'accept_edits' });
    assert.match(JSON.stringify(lab.model.requests[0].messages), /# Project status report/);
    assert.deepEqual([outputs.length, outputs[0].items, await numbers(lab.member, '/projects')], [2, [], []]);
  });
});

describe('ffai demo', () => {
  let server;
  afterEach(() => server?.kill());

  async function demo(env) {
    const { code, out, err } = await ffai(env, 'demo');
    assert.equal(code, 0, err);
    return { out, org: /\(([\da-f-]{36})\)/.exec(out)[1] };
  }
  /** Opens the first link in this text, as a browser does. */
  async function signIn(text) {
    const headers = { origin: server.url };
    const body = JSON.stringify({ token: /#link=(\S+)/.exec(text)[1] });
    const response = await fetch(`${server.url}/api/sign-in`, { method: 'POST', headers, body });
    assert.equal(response.status, 204);
    headers.cookie = response.headers.get('set-cookie').split(';')[0];
    return (await fetch(`${server.url}/api/me`, { headers })).json();
  }
  async function clientOf({ org, member }) {
    const { key } = await server.operator.request('POST', `/api/orgs/${org.id}/members/${member.id}/keys`, {});
    return new Client({ baseUrl: server.url, key });
  }

  it('works before the first start, and each line that it suggests does what it says', async () => {
    const env = envOf(await STORAGE.embedded());
    const { out } = await demo(env);
    server = await serve(env);
    const me = await signIn(out);
    assert.deepEqual([me.org.name, me.member.name], ['Sample organisation', 'Sample Admin']);
    const [client, replies] = [await clientOf(me), []];
    for (const text of out.match(/(?<=^ {2})call .*/gm)) {
      const session = sessionOf(client);
      const turn = await session.say(text);
      const { outputs, text: reply } = turn.result.requestId ? await session.answer(turn) : turn;
      replies.push(reply + JSON.stringify(outputs));
    }
    const expected = [/office move/, /My first project/, /days of leave/, /"status":"approved"/, /their own request/];
    assert.equal(replies.length, expected.length);
    expected.forEach((pattern, index) => assert.match(replies[index], pattern));
    assert.equal((await signIn((await ffai(env, 'link')).out)).org.name, 'My organisation');
  });

  it('adds nothing the second time, keeps what was changed, and leaves real organisations alone', async () => {
    const env = envOf(await STORAGE.embedded());
    server = await serve(env);
    const operator = (...request) => server.operator.request(...request);
    const real = await server.addMember({ projects: {} });
    await operator('PATCH', `/api/orgs/${real.org}`, { name: 'Sample organisation' });
    const [first, twin] = await Promise.all([demo(env), demo(env)]);
    assert.equal(twin.org, first.org);
    await operator('PUT', `/api/orgs/${first.org}/plugins/approvals`, { enabled: false });
    const again = await demo(env);
    assert.match(again.out, /approvals: Left out/);
    assert.equal((await (await clientOf(await signIn(again.out))).all('/api/projects')).length, 4);
    assert.equal((await server.operator.all(`/api/orgs/${first.org}/members`)).length, 3);
    assert.equal((await server.operator.all('/api/orgs')).length, 2);
    assert.deepEqual(await real.client.all('/api/projects'), []);
    await refused(real.client.all('/api/approvals'), 404, 'plugin_off');

    await operator('PATCH', `/api/orgs/${first.org}`, { suspended: true });
    assert.match((await ffai(env, 'demo')).err, /is suspended/);
    await operator('DELETE', `/api/orgs/${first.org}`);
    assert.notEqual((await demo(env)).org, first.org);
  });
});

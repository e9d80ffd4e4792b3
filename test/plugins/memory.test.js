import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { calls, useLab } from '../support/lab.js';
import { describeOnBoth } from '../support/storage.js';
import { refused, resultsIn } from '../support/turns.js';

const draft = (more) => ({ kind: 'project', description: 'About it.', body: 'The body.', ...more });

describeOnBoth('Memory', (storage) => {
  const lab = useLab({ storage });
  const me = (method, path, body, { client } = lab.member) => client.request(method, `/api/me${path}`, body);
  const at = (name) => `/memories/${encodeURIComponent(name)}`;
  const putOwn = (name, more, member) => me('PUT', at(name), draft(more), member);
  const putOrg = (name, more) => lab.admin('PUT', at(name), draft(more));
  const system = () => lab.model.requests.at(-1).system;
  async function prompt(session = lab.newSession()) {
    lab.model.script('Hello.');
    await session.say();
    return system();
  }
  async function run(list, options, member) {
    lab.model.script(...list.map((call) => calls(call)), 'Done.');
    return (await lab.newSession(member).say('Go.', { permissionMode: 'accept_edits', ...options })).outputs;
  }
  const indexIn = (text) => text.split('\n\n').find((part) => part.startsWith('Memories are'));
  const fill = (owner, count, description) =>
    lab.sql(
      `insert into memories select $1, $2, nullif($2::uuid, $1::uuid), 'n' || n, 'n' || n, 'user', $4, '[]', at, at
       from generate_series(1, $3::int) n, lateral (select now() - interval '1 hour' as at) t`,
      [lab.member.caller.org, owner, count, description],
    );

  it('adds nothing to the prompt until there is something, and keeps a running session’s prompt', async () => {
    const before = await prompt(lab.session);
    assert.equal(indexIn(before), undefined);
    const { tools } = lab.model.requests.at(-1);
    assert.deepEqual(
      tools
        .map(({ name }) => name)
        .filter((name) => /^(memory|history)_/.test(name))
        .sort(),
      ['memory_read', 'memory_save'],
    );
    assert.ok(tools.filter(({ name }) => !name.startsWith('lab_')).length <= 20);

    const version = async () => (await (await lab.server.service('orgs')).get(lab.member.caller.org)).version;
    const was = await version();
    lab.model.script(calls(['memory_save', draft({ name: 'Tea', body: 'Oolong.' })]), 'Saved.');
    const asked = await lab.session.say();
    assert.equal(asked.subtype, 'permission_required');
    assert.match(JSON.stringify(asked.events), /Remember “Tea” \(project\).*About it\.\\n\\nOolong\./);
    assert.deepEqual((await me('GET', '/memories')).items, []);
    await lab.session.answer(asked);
    assert.equal(system(), before);
    assert.equal(await version(), was);

    const next = lab.newSession();
    assert.match(await prompt(next), /- \[\[Tea\]\] \(project\): "About it\."/);
    assert.doesNotMatch(system(), /Oolong/);
    await putOwn('TEA', { description: 'Changed.' });
    assert.match(await prompt(next), /\[\[TEA\]\] \(project\): "Changed\."/);
    await me('DELETE', at('tea'));
    assert.equal(indexIn(await prompt(next)), undefined);
  });

  it('cuts the index at 200 lines, fairly, and lists the rest', async () => {
    const { org, member } = lab.member.caller;
    await Promise.all([fill(org, 300, 'Ours.'), fill(member, 1000, 'Mine.')]);
    await putOrg('n1');
    const index = indexIn(await prompt(lab.session));
    assert.equal(index.split('\n').length, 200);
    assert.equal(index.match(/Mine\./g).length, 98);
    assert.match(index, /cut short/);
    assert.doesNotMatch(index, /n999/);
    const [{ items }] = await run([['memory_list', { text: 'N999 mine' }]]);
    assert.deepEqual(
      items.map(({ name }) => name),
      ['n999'],
    );
    await refused(putOwn('One more'), 409, 'too_many_memories');
    await putOwn('n5');
  });

  it('cuts the index at 25 KB of UTF-8, on a whole line', async () => {
    await fill(lab.member.caller.member, 100, '记'.repeat(200));
    const index = indexIn(await prompt());
    assert.ok(Buffer.byteLength(index) <= 25_000 && Buffer.byteLength(index) > 24_000);
    for (const line of index.split('\n').slice(2, -1)) assert.match(line, /"记{200}"$/);
    assert.match(index, /cut short/);
  });

  it('follows links to the member’s own first, in any case, and gives backlinks', async () => {
    await putOrg('Style');
    await putOrg('报销', { body: 'See [[style]].' });
    await putOwn('style');
    await putOwn('Trip', { body: '[[STYLE]], [[ 报销 |the rules]], [[Style]] and [[Nowhere]].' });
    const [trip, rules, style] = await run([
      ['memory_read', { name: 'trip' }],
      ['memory_read', { name: '报销' }],
      ['memory_read', { name: 'style', scope: 'organisation' }],
    ]);
    assert.deepEqual(trip.links, [
      { name: 'style', scope: 'member' },
      { name: '报销', scope: 'organisation' },
    ]);
    assert.deepEqual(trip.missingLinks, ['Nowhere']);
    assert.deepEqual(rules.links, [{ name: 'Style', scope: 'organisation' }]);
    assert.deepEqual(rules.backlinks, [{ name: 'Trip', scope: 'member' }]);
    assert.deepEqual(style.backlinks, [{ name: '报销', scope: 'organisation' }]);
  });

  it('lets nothing personal into a shared session', async () => {
    await putOwn('Salary', { description: 'Private line.', body: 'Private body. [[Team]]' });
    await putOrg('Team', { body: 'See [[salary]].' });
    lab.model.script(
      calls(
        ['memory_read', { name: 'team' }],
        ['memory_read', { name: 'salary' }],
        ['memory_read', { name: 'salary', scope: 'member' }],
        ['memory_list', {}],
      ),
      calls(['memory_save', draft({ name: 'x' })], ['history_search', { query: 'salary' }]),
      'Done.',
    );
    const turn = { caller: lab.member.caller, sessionId: randomUUID(), channel: 'web', text: 'Go.', shared: true };
    await (
      await lab.services.turns.start(turn)
    ).done;
    assert.match(system(), /\[\[Team\]\]/);
    assert.doesNotMatch(JSON.stringify(lab.model.requests), /Private|Salary/);
    const results = resultsIn(lab.model.requests.at(-1).messages);
    const team = results.find(({ name }) => name === 'Team');
    assert.deepEqual([team.links, team.missingLinks, team.backlinks], [[], ['salary'], []]);
    assert.deepEqual(JSON.stringify(results).match(/not_found|unknown_tool/g), [
      'not_found',
      'not_found',
      'unknown_tool',
      'unknown_tool',
    ]);
  });

  it('keeps members apart, and audits what those with the permission change for everyone', async () => {
    const colleague = await lab.colleague();
    await putOwn('Mine');
    await run([['memory_save_org', draft({ name: 'Ours' })]]);
    await lab.admin('PUT', '/instructions', { text: 'Quote prices in euros.' });
    await refused(me('GET', at('Mine'), undefined, colleague), 404);
    await refused(lab.as(colleague)('PUT', at('Ours'), draft()), 403);
    await refused(lab.as(colleague)('DELETE', at('Ours')), 403);
    await refused(lab.as(colleague)('PUT', '/instructions', { text: '' }), 403);
    assert.equal((await lab.as(colleague)('GET', at('ours'))).body, 'The body.');
    assert.match(JSON.stringify(await run([['memory_save_org', draft({ name: 'x' })]], {}, colleague)), /unknown_tool/);
    assert.match(system(), /Quote prices in euros\.[^]*\[\[Ours\]\]/);
    assert.doesNotMatch(system(), /Mine/);
    assert.doesNotMatch(await prompt(lab.newSession(await lab.server.addMember())), /Ours|euros/);

    await lab.admin('DELETE', at('ours'));
    await lab.admin('PUT', '/instructions', { text: ' ' });
    assert.doesNotMatch(await prompt(), /Ours|standing instructions/);
    const events = (await lab.events()).filter(({ type }) => /^(memory|instructions)\./.test(type));
    assert.deepEqual(
      events.map(({ type }) => type),
      ['memory.saved', 'instructions.changed', 'memory.deleted', 'instructions.changed'],
    );
  });

  it('deletes by tool once the member confirms', async () => {
    await putOwn('Old');
    lab.model.script(calls(['memory_delete', { name: 'old' }]), 'Done.');
    assert.deepEqual((await lab.session.answer(await lab.session.edit())).outputs, [{ deleted: 'old' }]);
    await refused(me('GET', at('Old')), 404);
  });

  it('refuses more than one line, and secrets, and hides a value that becomes one', async () => {
    for (const name of ['a\nb', 'a]] b', 'a\u2028b', 'x'.repeat(81)]) await refused(putOwn(name), 400, 'invalid_name');
    for (const description of ['a\n- [[b]]', 'a\u2028b', ' '])
      await refused(putOwn('a', { description }), 400, 'invalid_description');
    const value = 'plum-orchard-41';
    await putOwn('Door', { description: `Say ${value}.`, body: value });
    assert.match(await prompt(), /plum-orchard/);
    await lab.admin('PUT', '/secrets/DOOR', { value });
    assert.match(await prompt(), /Say \[REDACTED\]/);
    assert.equal((await me('GET', at('Door'))).body, '[REDACTED]');
    for (const text of [value, lab.member.key, '[REDACTED]']) {
      await refused(putOwn('a', { body: text }), 400, 'holds_secret');
      await refused(lab.admin('PUT', '/instructions', { text }), 400, 'holds_secret');
    }
  });

  it('saves nothing from a folder that limits where data goes, and does not ask first', async () => {
    const { id } = await lab.admin('POST', '/folders', { name: 'Legal', allow: { profiles: ['scripted'] } });
    const saves = ['memory_save', 'memory_save_org'].map((tool) => [tool, draft({ name: 'Case' })]);
    lab.model.script(calls(...saves), 'Not saved.');
    const { subtype, outputs } = await lab.session.say('Save.', { folder: id });
    assert.deepEqual([subtype, JSON.stringify(outputs).match(/folder limits/g).length], ['end_turn', 2]);
    assert.deepEqual([(await me('GET', '/memories')).items, (await lab.admin('GET', '/memories')).items], [[], []]);
  });

  it('exports Markdown, and is erased with the member', async () => {
    await putOwn('口味', { kind: 'user', body: '不吃辣。\n\nNo chilli.' });
    await putOrg('Ours');
    const response = await fetch(`${lab.server.url}/api/me/memory-export`, {
      headers: { authorization: `Bearer ${lab.member.key}` },
    });
    assert.match(
      await response.text(),
      /^# Memories\n\n## 口味\n\n- Kind: user\n- Description: About it\.\n- Updated: \S+\n\n不吃辣。\n\nNo chilli\.\n$/,
    );
    const { org, member } = lab.member.caller;
    assert.match(await prompt(), /口味/);
    await lab.admin('POST', '/erasures', { member });
    for (const table of ['memories', 'memory_bodies'])
      assert.deepEqual(await lab.sql(`select key from ${table} where org = $1`, [org]), [{ key: 'ours' }]);
    assert.doesNotMatch(await prompt(), /口味/);
  });
});

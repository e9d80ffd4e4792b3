import assert from 'node:assert/strict';
import { useLab } from '../support/lab.js';

const config = {
  type: 'object',
  properties: { keys: { type: 'array', items: { type: 'string', writeOnly: true } } },
};

describe("what the admin console's screens read", () => {
  const lab = useLab({ plugins: [{ manifest: { id: 'ring', config }, factory: () => ({}) }] });
  const all = (path) => lab.member.client.all(`/api/orgs/${lab.member.caller.org}${path}`);
  const names = async (query) => (await all(`/members?${new URLSearchParams(query)}`)).map(({ name }) => name);

  it('searches members as plain text, and pages them by name', async () => {
    const given = ['team b', 'Team "A"', 'TEAM 100%', 'team b', '销售 team'];
    for (const [at, name] of given.entries()) await lab.admin('POST', '/members', { name, email: `box${at}@example.com` });
    assert.deepEqual(await names({ search: '"a' }), ['Team "A"']);
    assert.deepEqual(await names({ search: '%' }), ['TEAM 100%']);
    assert.deepEqual(await names({ search: '销售' }), ['销售 team']);
    assert.deepEqual(await names({ search: 'BOX1@' }), ['Team "A"']);

    const paged = [];
    for (let cursor = ''; cursor !== null;) {
      const page = await lab.admin('GET', `/members?search=team&sort=name&limit=1&cursor=${cursor}`);
      paged.push(...page.items.map(({ name }) => name));
      cursor = page.nextCursor;
    }
    assert.deepEqual(paged, await names({ search: 'team', sort: 'name' }));
    assert.deepEqual(paged.toSorted(), given.toSorted());
    assert.ok(paged.indexOf('TEAM 100%') < paged.indexOf('team b'));
  });

  it("finds members by id, and none of another organisation's", async () => {
    const ids = [lab.member, await lab.server.addMember()].map(({ caller }) => caller.member);
    assert.deepEqual(
      (await all(`/members?ids=${ids},junk`)).map(({ id }) => id),
      [ids[0]],
    );
  });

  it("describes plugins and permissions in the member's language", async () => {
    await lab.member.client.request('PATCH', '/api/me', { language: 'zh-CN' });
    const { schema, permissions } = await lab.admin('GET', '/plugins/policy');
    assert.equal(schema.properties.allowedModes.title, '允许的模式');
    assert.match(permissions[0].description, /规则/);
    assert.equal((await all('/permissions')).find(({ name }) => name === 'roles.manage').description, '定义角色。');
  });

  it('keeps the secret of an item that moves up a list, and says when one is missing', async () => {
    const put = (keys) => lab.admin('PUT', '/plugins/ring', { enabled: true, config: { keys } });
    await put(['the-first-key', 'the-second-key']);
    await put(['secret://ring.keys.1', 'the-third-key']);
    const secrets = await (await lab.server.service('secrets')).of(lab.member.caller.org);
    const { keys } = (await lab.admin('GET', '/plugins/ring')).config;
    assert.deepEqual(
      keys.map((key) => secrets.get(key.replace('secret://', ''))),
      ['the-second-key', 'the-third-key'],
    );
    await lab.admin('DELETE', '/secrets/ring.keys.1');
    assert.deepEqual((await all('/plugins')).find(({ id }) => id === 'ring').missingSecrets, ['ring.keys.1']);
  });

  it("gives tools' schemas only to those who manage rules", async () => {
    const member = await lab.colleague('member');
    const path = `/members/${member.caller.member}/tools?inputs=true`;
    assert.ok((await lab.admin('GET', path)).items.every(({ input }) => input.type === 'object'));
    assert.deepEqual([...new Set((await lab.as(member)('GET', path)).items.map(({ input }) => input))], [undefined]);
  });
});

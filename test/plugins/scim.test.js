import assert from 'node:assert/strict';
import { useLab } from '../support/lab.js';
import { describeOnBoth } from '../support/storage.js';
import { refused } from '../support/turns.js';

const ENTERPRISE = 'urn:ietf:params:scim:schemas:extension:enterprise:2.0:User';

describeOnBoth('SCIM', (storage) => {
  const lab = useLab({ storage });
  let key;
  beforeEach(async () => {
    await lab.admin('PUT', '/plugins/scim', { enabled: true });
    await lab.admin('PUT', '/roles/provisioner', { permissions: ['scim.provision'] });
    const { id } = await lab.admin('POST', '/service-accounts', { name: 'Directory', role: 'provisioner' });
    ({ key } = await lab.admin('POST', `/members/${id}/keys`, { scopes: ['scim.provision'] }));
  });

  async function scim(method, path, body) {
    const response = await lab.fetch(`/scim/v2${path}`, {
      method,
      body: JSON.stringify(body),
      headers: { authorization: `Bearer ${key}`, 'content-type': 'application/scim+json' },
    });
    if (response.status !== 204) assert.match(response.headers.get('content-type'), /^application\/scim\+json/);
    return { http: response.status, ...(response.status !== 204 && (await response.json())) };
  }
  const patch = (path, ...Operations) =>
    scim('PATCH', path, { schemas: ['urn:ietf:params:scim:api:messages:2.0:PatchOp'], Operations });
  const user = (n, more) => scim('POST', '/Users', { userName: `User${n}@example.com`, ...more });
  const search = (type, filter, more = '') => scim('GET', `/${type}?filter=${encodeURIComponent(filter)}${more}`);
  const member = (id) => lab.admin('GET', `/members/${id}`);

  it("follows a user through Entra ID's requests", async () => {
    assert.equal((await search('Users', 'userName eq "user1@example.com"')).totalResults, 0);
    const { http, id, password } = await user(1, {
      externalId: 'oid-1',
      password: 'dropped',
      name: { givenName: 'Test', familyName: 'One' },
      emails: [{ primary: true, type: 'work', value: 'one@example.com' }],
      [ENTERPRISE]: { department: 'Sales' },
    });
    assert.deepEqual([http, password, (await user(1)).scimType], [201, undefined, 'uniqueness']);
    for (const filter of [
      'userName eq "USER1@example.com"',
      'externalId eq "oid-1"',
      'emails[type eq "work"].value eq "One@example.com"',
      'name.familyName sw "o" and active eq true',
    ]) {
      assert.deepEqual(
        (await search('Users', filter)).Resources?.map((found) => found.id),
        [id],
        filter,
      );
    }
    await patch(
      `/Users/${id}`,
      { op: 'Replace', path: 'emails[type eq "work"].value', value: 'uno@example.com' },
      { op: 'Add', path: 'title', value: 'Ignored' },
      { op: 'Replace', value: { 'name.familyName': 'Uno', [`${ENTERPRISE}:department`]: 'Trade' } },
    );
    const { email, name, department } = await member(id);
    assert.deepEqual(
      [email, name, (await lab.admin('GET', '/departments')).items.find((found) => found.id === department).name],
      ['uno@example.com', 'Test Uno', 'Trade'],
    );
    assert.equal((await patch(`/Users/${id}`, { op: 'Replace', path: 'active', value: 'False' })).active, false);
    assert.equal((await member(id)).status, 'suspended');
    assert.equal((await scim('DELETE', `/Users/${id}`)).http, 204);
    assert.deepEqual([(await scim('GET', `/Users/${id}`)).status, (await user(1)).http], ['404', 201]);
  });

  it('takes over a member who was there before, and ends their keys on deactivation, but never the last admin', async () => {
    for (const [{ client }, status] of [
      [await lab.colleague(), 200],
      [lab.member, 409],
    ]) {
      const {
        member: { id, email },
      } = await client.me();
      assert.equal((await scim('POST', '/Users', { userName: email })).id, id);
      assert.equal((await scim('PUT', `/Users/${id}`, { userName: email, active: false })).http, status);
      if (status === 200) await refused(client.me(), 401);
    }
  });

  it('gives and takes roles by group', async () => {
    await lab.admin('PUT', '/roles/auditor', { groups: ['compliance'] });
    const [a, b] = [(await user(1)).id, (await user(2)).id];
    const auditors = async () =>
      (await Promise.all([a, b].map(member))).map(({ effectiveRoles }) => effectiveRoles.includes('auditor'));
    const { id } = await scim('POST', '/Groups', { displayName: 'Compliance', members: [{ value: a }] });
    const STEPS = [
      [{ op: 'Add', path: 'members', value: [{ $ref: null, value: b }] }, [true, true]],
      [{ op: 'Remove', path: 'members', value: [{ $ref: null, value: a }] }, [false, true]],
      [{ op: 'replace', value: { id, displayName: 'Former' } }, [false, false]],
      [{ op: 'replace', path: 'displayName', value: 'Compliance' }, [false, true]],
      [{ op: 'remove', path: `members[value eq "${b}"]` }, [false, false]],
      [{ op: 'replace', path: 'members', value: [{ value: a }, { value: b }] }, [true, true]],
    ];
    for (const [operation, expected] of STEPS)
      assert.deepEqual(
        [(await patch(`/Groups/${id}`, operation)).http, await auditors()],
        [200, expected],
        JSON.stringify(operation),
      );
    assert.equal(
      (await search('Groups', 'displayName eq "compliance"', '&excludedAttributes=members')).Resources[0].members,
      undefined,
    );
    assert.equal(
      (
        await patch(`/Groups/${id}`, {
          op: 'add',
          path: 'members',
          value: [{ value: (await lab.server.addMember()).caller.member }],
        })
      ).http,
      400,
    );
    await scim('DELETE', `/Groups/${id}`);
    assert.deepEqual(await auditors(), [false, false]);
  });

  it('pages, and describes itself', async () => {
    for (const n of [1, 2, 3]) await user(n);
    const { totalResults, startIndex, Resources } = await scim('GET', '/Users?startIndex=2&count=1');
    assert.deepEqual([totalResults, startIndex, Resources.map(({ userName }) => userName)], [3, 2, ['User2@example.com']]);
    assert.deepEqual(
      [
        (await scim('GET', '/ServiceProviderConfig')).patch,
        (await scim('GET', '/ResourceTypes')).totalResults,
        (await scim('GET', '/Schemas')).totalResults,
      ],
      [{ supported: true }, 2, 3],
    );
  });

  it('refuses or ignores what it cannot use, and is changed by none of it', async () => {
    const { id } = await user(1);
    assert.deepEqual(
      [
        (await search('Users', 'userName is')).scimType,
        (await scim('POST', '/Users', {})).http,
        (await user(2, { userName: 'no address' })).http,
      ],
      ['invalidFilter', 400, 400],
    );
    const ODD = [
      { path: '__proto__.odd' },
      { path: 'constructor.prototype.odd' },
      { path: 'name', value: JSON.parse('{"__proto__":{"odd":1}}') },
      { path: 'userName.value' },
      { path: 'emails[' },
      { path: 'emails[type zz 1].value' },
      { path: 'active', value: {} },
      { value: 5 },
    ];
    for (const operation of ODD)
      assert.ok((await patch(`/Users/${id}`, { op: 'add', value: 1, ...operation })).http < 500, JSON.stringify(operation));
    assert.deepEqual([{}.odd, (await scim('GET', `/Users/${id}`)).userName], [undefined, 'User1@example.com']);
  });
});

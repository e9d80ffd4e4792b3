import assert from 'node:assert/strict';
import { useLab } from '../support/lab.js';
import { describeOnBoth } from '../support/storage.js';
import { refused } from '../support/turns.js';

describeOnBoth('Organisations, members and keys', (storage) => {
  const lab = useLab({ storage });

  it('takes an address once, whatever its case', async () => {
    await lab.admin('POST', '/members', { email: 'Twice@Example.com', role: 'member' });
    await refused(lab.admin('POST', '/members', { email: 'twice@example.COM', role: 'admin' }), 409, 'member_exists');
    await refused(lab.admin('POST', '/members', { email: 'a@b', role: 'member', timeZone: 'Mars/Base' }), 400);
    assert.equal((await lab.admin('GET', '/audit/verify')).events, 4);
  });

  it('stores a key only as a hash, lets only its member make one, and ends it on revocation', async () => {
    const colleague = await lab.server.addMember({ org: lab.member.caller.org });
    await refused(lab.admin('POST', `/members/${colleague.caller.member}/keys`, {}), 403);
    const path = `/members/${lab.member.caller.member}/keys`;
    const { id, key } = await lab.admin('POST', path, {});
    assert.ok(!JSON.stringify(await lab.sql('select * from credentials')).includes(key.slice(9)));
    const status = async () => (await fetch(`${lab.server.url}/api/me`, { headers: { authorization: `bearer ${key}` } })).status;
    assert.equal(await status(), 200);
    await lab.admin('DELETE', `${path}/${id}`);
    assert.equal(await status(), 401);
  });

  it('switches plugins for one organisation alone, with their config checked', async () => {
    await refused(lab.admin('PUT', '/plugins/policy', { enabled: false }), 409, 'plugin_required');
    await refused(lab.admin('PUT', '/plugins/nothing', { enabled: true }), 404);
    await refused(lab.admin('PUT', '/plugins/lab', { enabled: true, config: { queue: 5 } }), 400, 'invalid_config');
    await lab.admin('PUT', '/plugins/lab', { enabled: true, config: { queue: 'billing' } });
    await lab.admin('PUT', '/plugins/lab', { enabled: false });
    await lab.admin('PUT', '/plugins/lab', { enabled: true });
    lab.tools.read = (_input, { config }) => config.queue;
    for (const [session, queue] of [
      [lab.session, 'billing'],
      [lab.newSession(await lab.server.addMember()), 'help'],
    ]) {
      lab.model.script({ calls: [{ name: 'lab_read' }] }, 'Ok.');
      assert.deepEqual((await session.say()).outputs, [queue]);
    }
    await lab.admin('PUT', '/plugins/todos', { enabled: false });
    await refused(lab.member.client.request('GET', `/api/sessions/${lab.session.id}/todos`), 404, 'plugin_off');
  });

  describe('a one-time link', () => {
    const post = (path, body, headers) => fetch(lab.server.url + path, { method: 'POST', body: JSON.stringify(body), headers });
    const newLink = async (member) => (await lab.server.service('identity')).createLink(member, 'operator');

    it('signs in once, with a cookie that no script or other site can use', async () => {
      const token = await newLink(lab.member.caller);
      assert.equal((await fetch(`${lab.server.url}/api/me`, { headers: { authorization: `Bearer ${token}` } })).status, 401);
      const replies = await Promise.all([post('/api/sign-in', { token }), post('/api/sign-in', { token })]);
      assert.deepEqual(replies.map(({ status }) => status).sort(), [204, 401]);
      const header = replies.find(({ ok }) => ok).headers.get('set-cookie');
      assert.match(header, /HttpOnly; SameSite=Lax/);
      const cookie = header.split(';')[0];
      for (const headers of [{}, { origin: 'http://localhost:1' }, { origin: 'null' }])
        assert.equal((await post('/api/sign-out', {}, { cookie, ...headers })).status, 403);
      assert.equal((await post('/api/sign-out', {}, { cookie, origin: lab.server.url })).status, 204);
      assert.equal((await fetch(`${lab.server.url}/api/me`, { headers: { cookie } })).status, 401);
    });

    it("is void once it has expired, and the first admin's once there is an organisation", async () => {
      const expired = await newLink(lab.member.caller);
      await lab.sql("update credentials set expires_at = now() - interval '1 second' where kind = 'link'");
      for (const token of [expired, await newLink()]) assert.equal((await post('/api/sign-in', { token })).status, 401);
    });
  });
});

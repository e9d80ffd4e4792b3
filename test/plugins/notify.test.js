import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { useLab } from '../support/lab.js';
import { startMailServer, startWebhook, usePeer } from '../support/peers.js';
import { until } from '../support/turns.js';

describe('Notifications', () => {
  const [env, pager] = [{}, {}];
  const plugin = {
    manifest: { id: 'pager', contributes: { destinations: { pager: { title: 'Pager' } } } },
    factory: () => ({
      destinations: {
        pager: {
          reaches: ({ member }) => member === lab.member.caller.member,
          async deliver(_member, sent) {
            if (pager.tries.push(sent) <= pager.failures) throw new Error('The pager is down.');
          },
        },
      },
    }),
  };
  const [mail, hook] = [usePeer(startMailServer, env), usePeer(startWebhook)];
  const lab = useLab({ plugins: [plugin], env });
  const send = async (more) =>
    (await lab.server.service('notify')).send({
      org: lab.member.caller.org,
      key: 'one',
      members: [lab.member.caller.member],
      title: 'Title',
      text: 'Text',
      ...more,
    });
  const queued = async () =>
    (await lab.sql("select name from pgboss.job where name like 'notify/%' and state <= 'active'")).map(({ name }) => name);
  const settled = () => until(async () => (await queued()).length === 0);
  beforeEach(() => void Object.assign(pager, { tries: [], failures: (mail.messages.length = 0) }));

  it('go everywhere that reaches the member, once for each key', async () => {
    const members = [lab.member, await lab.colleague()].map(({ caller }) => caller.member);
    await Promise.all([send({ members }), send({ members })]).then(settled);
    assert.deepEqual([mail.messages.length, pager.tries.length], [2, 1]);
  });

  it('go only where they are addressed, and to a place that is down again under the same id', async () => {
    pager.failures = 1;
    const about = { session: randomUUID(), request: randomUUID(), displays: [{ id: 'chart', version: 2 }] };
    await send({ to: ['pager'], ...about });
    await until(() =>
      lab.sql("update pgboss.job set start_after = now() where state = 'retry'").then(() => pager.tries.length === 2),
    );
    const [{ read: _read, createdAt: _at, ...listed }] = await lab.member.client.all('/api/notifications');
    assert.deepEqual(listed, { id: listed.id, title: 'Title', text: 'Text', ...about });
    assert.deepEqual([pager.tries, mail.messages], [[listed, listed], []]);
  });

  it('link to their session in mail, skip a plugin that is off, and are erased with the session', async () => {
    await lab.admin('PUT', '/plugins/pager', { enabled: false });
    lab.model.script('Hello.');
    await lab.session.say();
    await send({ session: lab.session.id }).then(settled);
    assert.deepEqual([mail.messages[0].text.trim(), pager.tries], [`Text\n\n${lab.server.url}/#/s/${lab.session.id}`, []]);
    await lab.member.client.request('DELETE', `/api/sessions/${lab.session.id}`);
    assert.deepEqual(await lab.member.client.all('/api/notifications'), []);
  });

  it("reach a schedule's webhook only through the egress guard", async () => {
    lab.model.script('Private.');
    const body = { when: `at ${new Date().toISOString()}`, prompt: 'Go.', to: ['email'], webhook: { url: hook.url } };
    const { id } = await lab.member.client.request('POST', '/api/schedules', body);
    const refusal = await until(async () => (await lab.member.client.all(`/api/schedules/${id}/runs`))[0]?.webhookError);
    assert.match(refusal, /FFAI_EGRESS_ALLOW/);
    await settled();
    assert.deepEqual([hook.posts, mail.messages.length], [[], 1]);
  });
});

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { calling, delta, end, says, startEndpoint } from '../support/endpoint.js';
import { describeWith } from '../support/needs.js';
import { envOf, ffai, fixture, serve } from '../support/process.js';
import { newDatabase, newFolder, sql } from '../support/storage.js';
import { collect, gate, refused, sessionOf, until } from '../support/turns.js';

describeWith('PostgreSQL', 'Two processes on one server database', () => {
  let endpoint, url, a, b, member, onA, onB, file;
  const runs = () => readFileSync(file, 'utf8').split('\n').length - 1;
  const WRITE = calling('journal_write', { tag: 'x' });

  /** Starts a turn on A whose model has said "Half" and waits for `finish`. */
  async function halfway(options) {
    const [said, rest] = [gate(), gate()];
    endpoint.script((_body, response) => (response.write(delta({ content: 'Half' })), rest));
    const running = onA.say('Go.', options, ({ type }) => type === 'assistant_text' && said.open());
    await said;
    return { running, finish: rest.open };
  }

  before(async () => {
    endpoint = await startEndpoint();
    const storage = await newDatabase();
    url = storage.env.DATABASE_URL;
    // Both start on the empty database at once, so one has to wait for the other's migrations.
    [a, b] = await Promise.all([newFolder(), newFolder()].map((home) => serve(envOf({ ...storage, home }, endpoint.env))));
    assert.equal((await ffai(envOf(storage), 'plugin', 'add', fixture('journal'), '--trust')).code, 0);
    await b.addMember({ journal: { file: '' } });
  });
  beforeEach(async () => {
    writeFileSync((file = join(newFolder(), 'calls')), '');
    member = await a.addMember({ journal: { file } });
    onA = sessionOf(member.client);
    onB = sessionOf(b.client(member), onA.id);
    endpoint.script();
  });
  after(async () => [await Promise.all([a?.kill(), b?.kill()]), endpoint.stop()]);

  it('take turns on a session, each seeing what the other added', async () => {
    for (const [n, session] of [onA, onB, onA, onA, onB].entries()) await session.say(`Message ${n}`);
    assert.deepEqual(
      endpoint.requests.map(({ messages }) => messages.length),
      [2, 4, 6, 8, 10],
    );
    await onB.assertSound();
  });

  it('let one of two first messages through', async () => {
    const held = gate();
    endpoint.script(() => held);
    const both = [onA.say(), onB.say()].map((turn) =>
      turn.then(
        ({ subtype }) => subtype,
        ({ status }) => (held.open(says('Done.')), status),
      ),
    );
    assert.deepEqual((await Promise.all(both)).sort(), [409, 'end_turn']);
    assert.equal((await onA.messages()).length, 2);
  });

  it('run a write once when both are answered at the same time', async () => {
    for (let round = 1; round <= 10; round++) {
      endpoint.script(WRITE);
      const asked = await onA.say();
      const answers = await Promise.allSettled([onA.answer(asked), onB.answer(asked)]);
      assert.deepEqual(
        [answers.map(({ value, reason }) => value?.subtype ?? reason.status).sort(), runs()],
        [[409, 'end_turn'], round],
      );
    }
    await onA.assertSound();
  });

  it("relay a running turn's events, however large, and refuse a second turn", async () => {
    const { running, finish } = await halfway();
    await refused(onB.say(), 409, 'turn_running');
    const long = ' é🙂'.repeat(10_000);
    const joined = await collect(
      b.client(member).join(onA.id),
      ({ type }) => type === 'assistant_text' && finish(delta({ content: long }) + end()),
    );
    assert.equal(joined.text, `Half${long}`);
    assert.deepEqual(joined.result, (await running).result);
  });

  it('cancel a turn from the other side', async () => {
    const { running } = await halfway();
    assert.equal(await onB.cancel(), true);
    assert.equal((await running).subtype, 'cancelled');
  });

  it("stop a running turn's write at once when the other withdraws the right", async () => {
    const { running, finish } = await halfway({ permissionMode: 'accept_edits' });
    await b.operator.request('PUT', `/api/orgs/${member.org}/plugins/journal`, { enabled: false });
    finish(WRITE);
    assert.deepEqual([(await running).outputs[0].class, runs()], ['security', 0]);
  });

  it("stop a parked confirmation and a running turn's next write when the other revokes the tool", async () => {
    const parked = sessionOf(member.client);
    endpoint.script(WRITE);
    const asked = await parked.say();
    const { running, finish } = await halfway({ permissionMode: 'accept_edits' });
    await b.operator.request('POST', `/api/orgs/${member.org}/rules`, {
      effect: 'revoke',
      rule: 'journal_write',
      member: member.id,
    });
    finish(WRITE);
    assert.deepEqual(
      [(await running).outputs[0].class, (await parked.answer(asked)).outputs[0].class, runs()],
      ['security', 'security', 0],
    );
  });

  it("end a member's running turn when the other suspends them", async () => {
    const { id } = await b.operator.request('POST', `/api/orgs/${member.org}/members`, {
      email: 'second@example.com',
      role: 'admin',
    });
    await b.operator.request('POST', `/api/orgs/${member.org}/members/${id}/keys`, {});
    const { running } = await halfway();
    await b.operator.request('PATCH', `/api/orgs/${member.org}/members/${member.id}`, { status: 'suspended' });
    assert.equal((await running).subtype, 'cancelled');
  });

  it("hold an organisation's cap exactly when turns start on both at once", async () => {
    await b.operator.request('PUT', `/api/orgs/${member.org}/quota`, { concurrentTurns: 3 });
    await until(async () => (await a.operator.request('GET', `/api/orgs/${member.org}/quota`)).concurrentTurns);
    for (let round = 0; round < 10; round++) {
      const [held, statuses] = [gate(), []];
      endpoint.script(...Array(12).fill(() => held));
      const turns = Array.from({ length: 12 }, (_, n) =>
        sessionOf(n % 2 ? member.client : b.client(member))
          .say()
          .catch(({ status }) => statuses.push(status)),
      );
      await until(() => statuses.length + endpoint.requests.length === 12);
      held.open(says('Done.'));
      await Promise.all(turns);
      assert.deepEqual(statuses, Array(9).fill(429));
    }
  });

  it('stop runaway turns on both at one quota, each at most one call over, and alert once', async () => {
    await a.operator.request('PUT', `/api/orgs/${member.org}/quota`, { monthlyTokens: 15 * 40 });
    endpoint.script(...Array(600).fill(calling('journal_read', { tag: 'x' })));
    const turns = await Promise.all(
      Array.from({ length: 6 }, (_, n) => sessionOf(n % 2 ? member.client : b.client(member)).say()),
    );
    assert.deepEqual(new Set(turns.map(({ subtype }) => subtype)), new Set(['quota_exceeded']));
    assert.ok(endpoint.requests.length >= 40 && endpoint.requests.length < 40 + 6, `${endpoint.requests.length} calls`);
    const alerts = () => member.client.all('/api/notifications');
    await until(async () => (await alerts()).length >= 2);
    await Promise.all([refused(onA.say(), 403), refused(onB.say(), 403)]);
    assert.equal((await alerts()).length, 2);
  });

  it('notice a withdrawn key without being told', async () => {
    await b.client(member).me();
    await sql(
      url,
      `delete from credentials where member = '${member.id}'; update org_versions set version = version + 1 where org = '${member.org}'`,
    );
    await until(() =>
      b
        .client(member)
        .me()
        .then(
          () => false,
          ({ status }) => status === 401,
        ),
    );
  });

  it('count concurrent turns together', async () => {
    const held = gate();
    endpoint.script(...Array(8).fill(() => held));
    const turns = Array.from({ length: 8 }, (_, n) => sessionOf(n % 2 ? member.client : b.client(member)).say());
    await until(() => endpoint.requests.length === 8);
    await refused(onB.say(), 429, 'too_many_turns');
    held.open(says('Done.'));
    await Promise.all(turns);
    assert.equal((await onB.say()).subtype, 'end_turn');
  });

  it('close the turn of a paused one when its lease runs out, and it can then neither write nor commit', async () => {
    const { running, finish } = await halfway({ permissionMode: 'accept_edits' });
    a.signal('SIGSTOP');
    try {
      assert.equal((await collect(b.client(member).join(onA.id))).subtype, 'interrupted');
      assert.equal((await onB.say()).subtype, 'end_turn');
      finish(WRITE);
    } finally {
      a.signal('SIGCONT');
    }
    assert.deepEqual([(await running).subtype, runs(), (await onA.messages()).length], ['interrupted', 0, 3]);
    await onA.assertSound();
  });

  it('keep the lease of a turn that outlasts it', async () => {
    const { running, finish } = await halfway();
    const leaseOf = async () => (await sql(url, 'select lease_until from sessions where id = $1', [onA.id]))[0].lease_until;
    const first = await leaseOf();
    await until(async () => (await leaseOf()) > first);
    finish(end());
    assert.equal((await running).subtype, 'end_turn');
  });
});

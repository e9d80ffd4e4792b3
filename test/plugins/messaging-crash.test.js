import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startPlatform } from '../support/chat.js';
import { calling, says, startEndpoint } from '../support/endpoint.js';
import { describeWith } from '../support/needs.js';
import { envOf, ffai, fixture, serve } from '../support/process.js';
import { STORAGE, newFolder, sql } from '../support/storage.js';
import { until } from '../support/turns.js';

describeWith('PostgreSQL', 'Messaging after kill -9', () => {
  let endpoint, platform, server;
  after(async () => [await server?.kill(), endpoint?.stop(), platform?.stop()]);

  it('gives every reply that was owed, in order, and repeats no write', async () => {
    [endpoint, platform] = [await startEndpoint(), await startPlatform()];
    const [env, file, tenant] = [envOf(await STORAGE.server(), endpoint.env), join(newFolder(), 'calls'), randomUUID()];
    writeFileSync(file, '');
    for (const name of ['chat', 'journal']) assert.equal((await ffai(env, 'plugin', 'add', fixture(name), '--trust')).err, '');
    server = await serve(env);
    const { org, id } = await server.addMember({ chat: {}, journal: { file } });
    await server.operator.request('POST', '/api/chat-tenants', { channel: 'chat', tenant, org });
    await server.operator.request('PATCH', `/api/orgs/${org}/members/${id}`, { externalId: 'known' });
    const [thinking, writing, unsent, fresh] = [1, 2, 3, 4].map(() =>
      platform.person(server.url, tenant, { externalId: 'known' }),
    );

    let [isAlive, reached, refusals] = [false, false, 0];
    endpoint.otherwise = ({ messages }) => {
      const said = JSON.stringify(messages.slice(1));
      if (said.includes('Write'))
        return said.includes('unknown_tool')
          ? says('It may have been written.')
          : calling('journal_write', { tag: 'write', hang: true });
      if (said.includes('Think') && !isAlive) return void (reached = true);
      return says(said.match(/Think|Then|Unsent|Fresh/g).at(-1));
    };
    platform.refuse = ({ chat, text }) => !isAlive && chat === unsent.user.id && text && ++refusals && { retryAfterMs: 1000 };
    await thinking.say('Think');
    await thinking.say('Then');
    await unsent.say('Unsent');
    await writing.say('Write');
    await writing.press(await writing.next(), 'allow');
    await until(() => reached && refusals > 0 && readFileSync(file, 'utf8') !== '');
    await fresh.say('Fresh');
    await server.kill();

    isAlive = true;
    // Stands in for the 15 seconds after which a dead replica's turns and jobs are taken over.
    await sql(env.DATABASE_URL, 'update sessions set lease_until = now() where turn is not null');
    await sql(env.DATABASE_URL, "update pgboss.job set started_on = now() - interval '1 minute' where state = 'active'");
    await server.start();
    const texts = (person) => person.messages().flatMap(({ text }) => text ?? []);
    await until(() => texts(thinking).length >= 2 && [writing, unsent, fresh].every((person) => texts(person).length > 0));
    assert.deepEqual([thinking, writing, unsent, fresh].map(texts), [
      ['Think', 'Then'],
      ['It may have been written.'],
      ['Unsent'],
      ['Fresh'],
    ]);
    assert.equal(readFileSync(file, 'utf8'), 'write\n');
  });
});

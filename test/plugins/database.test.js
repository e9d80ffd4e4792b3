import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { defineEntity } from 'ffai-agent/sdk';
import fc from 'fast-check';
import { useLab } from '../support/lab.js';
import { describeOnBoth } from '../support/storage.js';
import { gate } from '../support/turns.js';

const Things = defineEntity({
  table: 'things',
  key: ['id'],
  fields: { id: 'uuid', org: 'uuid', name: 'text', data: 'json', madeAt: 'time' },
});
const thing = (org, fields) => ({ id: randomUUID(), org, name: 'x', data: {}, madeAt: new Date(), ...fields });

describeOnBoth('The database service', (storage) => {
  const ran = gate();
  const chores = {
    manifest: {
      id: 'chores',
      uses: ['jobs'],
      contributes: {
        jobs: { sweep: { description: 'Sweeps.' } },
        routes: { queue: { method: 'POST', path: '/api/chores', summary: 'Queues.' } },
      },
    },
    factory: ({ jobs }) => ({ jobs: { sweep: ran.open }, routes: { queue: () => jobs.send('sweep', { room: 7 }) } }),
  };
  const lab = useLab({ storage, plugins: [chores] });
  let database;
  before(async () => {
    database = await lab.server.service('database');
    await lab.sql(
      'create table things (id uuid primary key, org uuid, name text, data text, made_at timestamptz); create table counts (n int primary key)',
    );
  });

  it('reads back any text and JSON as it was written, and finds it again', async () => {
    const org = randomUUID();
    const table = database.scoped(org).table(Things);
    const text = fc.string({
      unit: fc.constantFrom('\0', '\ud800', "'", '"', '\\', ';', '?', '$1', ':a', '%', '🙂', 'é', ' ', '\n'),
    });
    const property = fc.asyncProperty(
      text,
      fc.oneof(text, fc.dictionary(fc.constantFrom('a', '$in', 'b?'), text, { noNullPrototype: true }), fc.array(text)),
      async (name, data) => {
        const row = thing(org, { name, data });
        await table.insert(row);
        assert.deepEqual(await table.find({ id: row.id, name }), [row]);
        await table.upsert({ ...row, name: `${name}!` });
        assert.equal(await table.update({ id: row.id, name: `${name}!` }, { name, data }), 1);
        assert.deepEqual(await table.findOne({ id: row.id }), row);
      },
    );
    await fc.assert(property, { seed: 3, numRuns: 60 });
  });

  it("keeps a scoped store out of another organisation's rows", async () => {
    const [theirs, org] = [thing(randomUUID()), randomUUID()];
    await database.scoped(theirs.org).table(Things).insert(theirs);
    const table = database.scoped(org).table(Things);
    const everything = { $or: [{ org: theirs.org }, { name: 'x' }] };
    assert.deepEqual(
      [
        await table.find(everything),
        await table.count({}),
        await table.update(everything, { name: 'y' }),
        await table.delete(everything),
      ],
      [[], 0, 0, 0],
    );
    await assert.rejects(table.insert(thing(theirs.org)), /another organisation/);
    await assert.rejects(table.upsert({ ...theirs, org }), /taken/);
    await assert.rejects(table.delete({ id: undefined }), /has no value/);
    assert.deepEqual(await database.unscoped().table(Things).findOne({ id: theirs.id }), theirs);
  });

  it('rolls a failed transaction back', async () => {
    const row = thing(randomUUID());
    await assert.rejects(
      database.scoped(row.org).transaction(async (store) => [await store.table(Things).insert(row), assert.fail('No.')]),
      /No\./,
    );
    assert.equal(await database.scoped(row.org).table(Things).count({}), 0);
  });

  it('commits waiting units in one statement, and fails only the bad ones', async () => {
    const fragment = {
      name: 'count',
      columns: { n: 'int' },
      check: "select unit, case when n < 0 then 'negative' end, statement_timestamp()::text from $rows r",
      write: 'insert into counts select n from $rows r',
    };
    const commit = (...numbers) => database.batch(numbers.map((n) => ({ fragment, values: [n] })));
    const together = await Promise.all([commit(1), commit(2, -2), commit(3)]);
    assert.deepEqual(
      together.map(({ refusals }) => refusals),
      [[], ['negative'], []],
    );
    assert.equal(new Set(together.map(({ values }) => values.count)).size, 1);

    const split = await Promise.allSettled([
      commit(4),
      commit(5, 1),
      commit(6),
      commit('seven'),
      commit('8\x1e0\x1f9'),
      commit(10),
    ]);
    assert.deepEqual(
      split.map(({ status }) => status === 'fulfilled'),
      [true, false, true, false, false, true],
    );
    assert.deepEqual(
      (await lab.sql('select n from counts order by n')).map(({ n }) => n),
      [1, 3, 4, 6, 10],
    );
  });

  it('carries the job queue', async () => {
    await lab.member.client.request('POST', '/api/chores');
    assert.deepEqual(await ran, { room: 7 });
  });
});

import assert from 'node:assert/strict';
import { createHash, createHmac, hkdfSync } from 'node:crypto';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { canonical } from 'ffai-agent/sdk';
import fc from 'fast-check';
import { calls, useLab } from '../../support/lab.js';
import { corpus, describeWith } from '../../support/needs.js';
import { describeOnBoth } from '../../support/storage.js';

describeWith('the corpus', 'RFC 8785', () => {
  const read = (...path) => readFileSync(join(corpus, 'jcs', ...path), 'utf8');

  it('gives the bytes of every vector', () => {
    const names = readdirSync(join(corpus, 'jcs/input'));
    assert.equal(names.length, 6);
    for (const name of names) assert.equal(canonical(JSON.parse(read('input', name))), read('output', name), name);
  });

  it('spells every sample number', () => {
    for (const [bits, text] of read('numbers.csv')
      .trim()
      .split('\n')
      .map((line) => line.split(','))) {
      assert.equal(canonical(Buffer.from(bits.padStart(16, '0'), 'hex').readDoubleBE()), text);
    }
  });
});

describe('Canonical JSON', () => {
  it('is the same after a round trip, for any value', () => {
    fc.assert(
      fc.property(
        fc.jsonValue({ stringUnit: 'binary' }),
        (value) => canonical(JSON.parse(canonical(value))) === canonical(value),
      ),
      { seed: 1 },
    );
  });
});

describeOnBoth('The audit chain', (storage) => {
  const lab = useLab({ storage });
  beforeEach(async () => {
    lab.model.script(calls('read', ['write', { what: 'x'.repeat(5000) }]), 'Done.');
    await lab.session.answer(await lab.session.say('Write it.'));
  });

  it('records each step of a confirmed write', async () => {
    const events = await lab.session.audit();
    const expected =
      'turn.started model.routed model.called tool.intent tool.outcome tool.verdict request.opened turn.ended turn.started request.answered model.routed tool.intent tool.outcome model.called turn.ended';
    assert.deepEqual(events.map(({ type }) => type).sort(), expected.split(' ').sort());
    assert.ok(events.every(({ actor, seq }, index) => actor === `member:${lab.member.caller.member}` && seq === index + 1));
    const intent = events.findLast(({ type }) => type === 'tool.intent');
    assert.deepEqual([intent.payload.confirmed, intent.detail.length], [true, 4000]);
    assert.deepEqual(events.find(({ type }) => type === 'model.called').payload.usage, {
      input: 10,
      output: 5,
      cacheRead: 0,
      cacheWrite: 0,
    });
    assert.doesNotMatch(JSON.stringify(events), /Write it|Done\./);
    assert.deepEqual(await lab.session.verify(), { valid: true, events: events.length });
  });

  it('can be recomputed from the documented formula', async () => {
    const expand = (from, info) => Buffer.from(hkdfSync('sha256', from, 'ffai-agent', info, 32));
    const key = expand(expand(Buffer.from('5e'.repeat(32), 'hex'), 'master'), '@kernel/audit');
    let previous = '0'.repeat(64);
    for (const { mac, detail, ...event } of await lab.session.audit()) {
      assert.equal(
        createHmac('sha256', key)
          .update(previous + canonical(event))
          .digest('hex'),
        mac,
      );
      previous = mac;
    }
  });

  const EVENTS = 'events where chain = $1';
  const TAMPERING = {
    'an edited event': [
      [`update events set event = replace(event, 'member:', 'member:0') where chain = $1 and seq = 4`],
      4,
      /does not match its MAC/,
    ],
    'an event that is no longer JSON': [[`update events set event = 'null' where chain = $1 and seq = 2`], 2, /edited/],
    'a deleted event': [[`delete from ${EVENTS} and seq = 5`], 5, /missing/],
    'a deleted first event': [[`delete from ${EVENTS} and seq = 1`], 1, /missing/],
    'a deleted last event': [[`delete from ${EVENTS} and seq = 15`], 15, /missing/],
    'every event deleted': [[`delete from ${EVENTS}`], 1, /missing/],
    'two events swapped': [
      [
        'update events set seq = seq - 100 where chain = $1 and seq in (6, 7)',
        'update events set seq = -87 - seq where chain = $1 and seq < 0',
      ],
      6,
      /out of order/,
    ],
    'an event added at the end': [
      [
        `insert into events (of_org, chain, seq, mac, event, org, at, type) select false, chain, 16, mac, replace(event, '"seq":15', '"seq":16'), org, at, type from ${EVENTS} and seq = 15`,
      ],
      16,
      /MAC/,
    ],
    "a write's edited arguments": [[`update events set detail = '{}' where chain = $1 and detail is not null`], 12, /arguments/],
    'an event hidden from searches': [['update events set tool = null where chain = $1 and seq = 12'], 12, /columns/],
    'an edited message': [
      [`update messages set body = replace(body, 'Write it', 'Read it') where session = $1`],
      1,
      /Message 1 has been edited/,
    ],
    'a deleted message': [['delete from messages where session = $1 and seq = 5'], 14, /Message 5 is missing/],
    'an added message': [
      ['insert into messages select session, 6, org, salt, body from messages where session = $1 and seq = 1'],
      16,
      /Message 6/,
    ],
  };

  for (const [what, [statements, seq, reason]] of Object.entries(TAMPERING)) {
    it(`says where and why it breaks after ${what}`, async () => {
      for (const statement of statements) await lab.sql(statement, [lab.session.id]);
      const { valid, brokenAt } = await lab.session.verify();
      assert.deepEqual([valid, brokenAt.seq], [false, seq]);
      assert.match(brokenAt.reason, reason);
      await lab.session.audit();
    });
  }

  it('breaks when someone without the key edits an event and hashes the rest again', async () => {
    const rows = await lab.sql(`select seq, event, encode(mac, 'hex') as mac from ${EVENTS} order by seq`, [lab.session.id]);
    let previous = rows[8].mac;
    for (const { seq, event } of rows.slice(9)) {
      const edited = event.replace('"decision":"allow"', '"decision":"deny"');
      previous = createHash('sha256')
        .update(previous + edited)
        .digest('hex');
      await lab.sql("update events set event = $3, mac = decode($4, 'hex') where chain = $1 and seq = $2", [
        lab.session.id,
        seq,
        edited,
        previous,
      ]);
    }
    await lab.sql("update sessions set mac = decode($2, 'hex') where id = $1", [lab.session.id, previous]);
    assert.equal((await lab.session.verify()).brokenAt.seq, 10);
  });

  it("breaks when another session's valid chain is put in its place", async () => {
    const other = lab.newSession();
    lab.model.script('Hello.');
    await other.say();
    await lab.sql(`delete from ${EVENTS}`, [lab.session.id]);
    await lab.sql('update events set chain = $1 where chain = $2', [lab.session.id, other.id]);
    assert.match((await lab.session.verify()).brokenAt.reason, /another chain/);
  });

  it('verifies across pages, and while a turn is adding to it', async () => {
    lab.model.script(...Array(12).fill(calls(...Array(100).fill('read'))), 'Done.');
    let isRunning = true;
    const running = lab.session.say().finally(() => (isRunning = false));
    while (isRunning) assert.equal((await lab.session.verify()).brokenAt, undefined);
    await running;
    assert.deepEqual(await lab.session.verify(), { valid: true, events: 15 + 2416 });
  });

  it("keeps an organisation's chain in order under concurrent changes, and detects an edit", async () => {
    await Promise.all(
      Array.from({ length: 20 }, (_, n) =>
        n % 2
          ? lab.admin('POST', '/members', { email: `${n}@example.com`, role: 'member' })
          : lab.admin('PUT', `/secrets/s${n}`, { value: 'a long value' }),
      ),
    );
    const { valid, events } = await lab.admin('GET', '/audit/verify');
    assert.deepEqual([valid, events], [true, 23 + 15]);
    await lab.sql("update events set event = replace(event, 'operator', 'system') where chain = $1 and seq = 2", [
      lab.member.caller.org,
    ]);
    assert.equal((await lab.admin('GET', '/audit/verify')).faults[0].seq, 2);
  });
});

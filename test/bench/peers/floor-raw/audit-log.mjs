// An HMAC-chained audit log with group commit: one chain per organisation and one
// statement in flight, which carries everything queued since the last one.
// Chain heads live in memory, so this models a single writing process.
import { createHmac, createSecretKey, hash } from 'node:crypto';
import { crc32 } from 'node:zlib';

const ORGANISATIONS = 8;
const KEY = createSecretKey(Buffer.from('benchmark key, not a secret'));
const GENESIS = { seq: 0, mac: '0'.repeat(64) };

// Rows travel as one delimited string: JSON never holds these control characters raw.
const ROW = '\x1e';
const FIELD = '\x1f';
const INSERT = `
  with stored as (
    insert into messages (session_id, body)
    select split_part(r, chr(31), 1), split_part(r, chr(31), 2)::json from string_to_table($2, chr(30)) r
  )
  insert into audit (org, seq, mac, entry)
  select f[1]::int, f[2]::bigint, decode(f[3], 'hex'), f[4]::json
  from string_to_table($1, chr(30)) r, string_to_array(r, chr(31)) f`;

const sign = (previousMac, entry) =>
  createHmac('sha256', KEY)
    .update(previousMac + entry)
    .digest('hex');

export async function openAuditLog(pool) {
  await pool.query(`create table if not exists audit (
    org int not null, seq bigint not null, mac bytea not null, entry json not null, primary key (org, seq)
  )`);
  const { rows } = await pool.query(
    `select distinct on (org) org, seq::int, encode(mac, 'hex') as mac from audit order by org desc, seq desc`,
  );
  const heads = new Map(rows.map((head) => [head.org, head]));
  let batch = null;
  let flushing = false;

  async function flush() {
    while (batch) {
      const { auditRows, messageRows, committed } = batch;
      batch = null;
      // A failed write is left to end the process: the heads in memory would be ahead of the table.
      await pool.query({ name: 'audit', text: INSERT, values: [auditRows.join(ROW), messageRows.join(ROW)] });
      committed.resolve();
    }
    flushing = false;
  }

  return {
    /** Resolves once the entries, and any messages given with them, are durable. */
    commit(sessionId, entries, messages = []) {
      batch ??= { auditRows: [], messageRows: [], committed: Promise.withResolvers() };
      const org = crc32(sessionId) % ORGANISATIONS;
      const at = new Date().toISOString();
      let { seq, mac } = heads.get(org) ?? GENESIS;
      for (const { action, detail, content } of entries) {
        const digest = content ? hash('sha256', content) : undefined;
        const entry = JSON.stringify({ org, seq: ++seq, at, actor: 'user:benchmark', sessionId, action, detail, digest });
        mac = sign(mac, entry);
        batch.auditRows.push(org + FIELD + seq + FIELD + mac + FIELD + entry);
      }
      heads.set(org, { seq, mac });
      for (const message of messages) batch.messageRows.push(sessionId + FIELD + JSON.stringify(message));
      if (!flushing) setImmediate(flush);
      flushing = true;
      return batch.committed.promise;
    },
  };
}

/** Recomputes every chain and returns the number of rows checked. */
export async function verifyAuditLog(pool) {
  const { rows } = await pool.query(`select org, seq, encode(mac, 'hex') as mac, entry::text from audit order by org, seq`);
  const heads = new Map();
  for (const { org, seq, mac, entry } of rows) {
    if (mac !== sign(heads.get(org) ?? GENESIS.mac, entry)) throw new Error(`chain ${org} breaks at row ${seq}`);
    heads.set(org, mac);
  }
  return rows.length;
}

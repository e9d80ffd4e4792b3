import { setTimeout as sleep } from 'node:timers/promises';
import type { Commit, Database, Receipt } from 'ffai-agent/sdk';
import { SESSION, rowsOf } from './fragments.ts';

const KEEP_TRYING_MS = 20_000;
/** A race with another commit: a key that it took first, or a deadlock. Next time the fence gives its answer. */
const RACES = ['23505', '40P01'];
const REFUSALS = ['stale', 'rights', 'member_cap', 'org_cap'] as const;

/** A lost reply is not a failure. The fence makes it safe to send a commit again, and the chain tells whose it was. */
export async function store(database: Database, commit: Commit): Promise<Receipt> {
  const rows = rowsOf(commit);
  const { info, head } = commit.after;
  const giveUpAt = Date.now() + KEEP_TRYING_MS;
  let mayBeStored = false;

  async function isStored(): Promise<boolean> {
    const sql = "select from events where chain = $1 and not of_org and seq = $2 and mac = decode($3, 'hex')";
    const found = await database
      .unscoped()
      .query(sql, [info.id, head.seq, head.mac])
      .catch((error: unknown) => {
        throw Object.assign(error as Error, { uncertain: true });
      });
    return found.length > 0;
  }

  for (let pause = 10; ; pause = Math.min(2 * pause, 1000)) {
    try {
      const { refusals, values } = await database.batch(rows);
      const isRefused = refusals.length > 0 && !(mayBeStored && (await isStored()));
      const flags = values[SESSION.name] ?? '';
      const refusal = isRefused ? (REFUSALS.find((known) => refusals.includes(known)) ?? 'stale') : undefined;
      return {
        refusal,
        hasNotes: flags.includes('notes') || (mayBeStored && !isRefused),
        cancelled: flags.includes('cancelled'),
      };
    } catch (error) {
      const { uncertain, code } = error as { uncertain?: boolean; code?: string };
      if ((!uncertain && !RACES.includes(code!)) || Date.now() > giveUpAt) throw error;
      mayBeStored ||= uncertain === true;
      await sleep(pause);
    }
  }
}

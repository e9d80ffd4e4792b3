import type { Used } from './place.ts';

export const MOST = {
  /** For each conversation. */
  waitingIn: 20,
  waitingOut: 200,
  inboundChars: 200_000,
  files: 10,
  fileBytes: 25 * 1024 * 1024,
  /** For a message to get its turn, and for a reply to be taken. */
  waitMs: 3_600_000,
  sendMs: 1_800_000,
  codeMinutes: 10,
  guesses: 10,
  guessSeconds: 900,
};

const COUNT = `
  insert into chat_limits as l (key, count, expires_at) values ($1, 1, now() + $2 * interval '1 second')
  on conflict (key) do update set count = case when l.expires_at > now() then l.count + 1 else 1 end,
    expires_at = case when l.expires_at > now() then l.expires_at else excluded.expires_at end
  returning count`;

/** Counts one more of something, on every replica, and says whether that is within its limit. */
export const isAllowed = async ({ database }: Used, key: string, most: number, seconds: number): Promise<boolean> =>
  (await database.unscoped().query<{ count: number }>(COUNT, [key, seconds]))[0]!.count <= most;

export async function sweep({ database }: Used): Promise<void> {
  for (const old of [
    "chat_queue where created_at < now() - interval '1 day'",
    'chat_codes where expires_at < now()',
    'chat_limits where expires_at < now()',
  ])
    await database.unscoped().query(`delete from ${old}`);
}

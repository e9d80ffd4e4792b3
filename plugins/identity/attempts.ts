import { Problem, type Database, type Identity } from 'ffai-agent/sdk';
import ipaddr from 'ipaddr.js';

const MOST_FAILURES = 20;
export const WINDOW = "interval '10 minutes'";

const COUNT = `
  insert into sign_in_failures as f values ($1, now(), 1) on conflict (address) do update
    set failures = case when f.since < now() - ${WINDOW} then 1 else least(f.failures, $2) + 1 end,
        since = case when f.since < now() - ${WINDOW} then now() else f.since end
  returning failures, ceil(extract(epoch from since + ${WINDOW} - now()))::int as wait`;

/** One IPv6 subscriber has a whole /64. */
function subscriberOf(address: string): string {
  const parsed = ipaddr.isValid(address) ? ipaddr.process(address) : undefined;
  return parsed?.kind() === 'ipv6' ? parsed.toByteArray().slice(0, 8).join('.') : (parsed?.toString() ?? 'unknown');
}

/** A try counts before it is made and is forgiven if it works, so that many at once cannot slip past the limit. */
export const attemptsIn =
  (database: Database): Identity['attempt'] =>
  async (address, work, { countsAlwaysAs, most = MOST_FAILURES } = {}) => {
    const [store, subscriber] = [database.unscoped(), `${countsAlwaysAs ?? 'failure'} ${subscriberOf(address)}`];
    const [{ failures, wait }] = (await store.query(COUNT, [subscriber, most])) as [{ failures: number; wait: number }];
    if (failures > most)
      throw new Problem(
        429,
        'too_many_attempts',
        `There have been too many tries from this address. Try again in ${Math.ceil(wait / 60)} min.`,
        wait,
      );
    const result = await work();
    if (!countsAlwaysAs)
      await store.query('update sign_in_failures set failures = failures - 1 where address = $1 and failures > 0', [subscriber]);
    return result;
  };

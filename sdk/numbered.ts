// Records that are numbered from 1 in each organisation, and created once however often the request is retried.
import { hash, randomUUID } from 'node:crypto';
import type { Database, Entity, RouteRequest, Store, Table, Where } from './index.ts';
import { Problem, isProblem, notFound } from './problem.ts';
import { queueByKey } from './queue.ts';

/** Its table needs a unique key on `(org, number)`, and one on `org`, the creator and `idempotency_key`. */
export interface Numbered {
  org: string;
  number: number;
  idempotencyKey: string;
  /** A hash of the input that created it, which tells a retry from a key that is used again. */
  fingerprint: string;
}

export interface Creation<Row> {
  readonly org: string;
  /** The creator's rows. One member's key never meets another's. */
  readonly own: Where<Row>;
  /** Without one, it is never taken for a retry. */
  readonly idempotencyKey: string | undefined;
  /** What a retry must repeat. */
  readonly input: object;
  readonly row: Omit<Row, keyof Numbered>;
  /** Runs in the transaction that inserts the row. */
  readonly alongside: (number: number, store: Store) => Promise<unknown>;
}

const inTurn = queueByKey();

/** Gives the number of the new row, or of the one that this key created before. */
export function createOnce<Row extends Numbered>(
  database: Database,
  entity: Entity<Row>,
  { org, own, idempotencyKey = randomUUID(), input, row, alongside }: Creation<Row>,
): Promise<number> {
  const store = database.scoped(org);
  const table = (inside = store): Table<Numbered> => inside.table(entity as Entity<Numbered>);
  const fingerprint = hash('sha256', JSON.stringify(input));
  // The unique keys settle a race with another replica. The loser looks again.
  return inTurn(`${entity.table} ${org}`, async () => {
    for (let lost: { number: number; error: unknown } | undefined; ;) {
      const earlier = await table().findOne({ ...(own as Where<Numbered>), idempotencyKey });
      if (earlier?.fingerprint === fingerprint) return earlier.number;
      if (earlier)
        throw new Problem(422, 'idempotency_key_reused', 'That idempotency key created a different record. Use a new key.');
      const [last] = await table().find({}, { orderBy: { number: 'desc' }, limit: 1 });
      const number = (last?.number ?? 0) + 1;
      // Nobody took the number, so another of the table's unique keys refused the row.
      if (lost?.number === number) throw lost.error;
      try {
        await store.transaction(async (inside) => {
          await table(inside).insert({ ...row, org, number, idempotencyKey, fingerprint });
          await alongside(number, inside);
        });
        return number;
      } catch (error) {
        if (!isProblem(error) || error.code !== 'already_exists') throw error;
        lost = { number, error };
      }
    }
  });
}

/** The `{number}` of a route's path. Anything else there names no record. */
export function numberIn({ params: { number = '' } }: RouteRequest, what: string): number {
  if (!/^[1-9]\d{0,8}$/.test(number)) throw notFound(what);
  return Number(number);
}

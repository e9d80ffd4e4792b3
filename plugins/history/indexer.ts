// The index is brought up to date when a member searches, so that a turn pays nothing for it.
import { queueByKey, termsOf, type Caller, type Services } from 'ffai-agent/sdk';

export type Used = Pick<Services, 'database' | 'sessions' | 'folders' | 'log'>;

interface Stretch {
  session: string;
  from: number;
  to: number;
}

type Match = Stretch & { terms: string[] };

const MESSAGES_A_STRETCH = 20;
const STRETCHES_AT_ONCE = 25;

const STORE = `
  insert into history_terms as h (org, member, session, first, last, terms)
  select $1, $2, * from unnest($3::uuid[], $4::int[], $5::int[], $6::text[]) order by 3, 4
  on conflict (session, first) do update set last = excluded.last, terms = excluded.terms where excluded.last > h.last`;

const FIND = `
  select session, first as "from", last as "to",
    array(select term from unnest($2::text[]) term where strpos(terms, ' ' || term || ' ') > 0) as terms
  from history_terms where member = $1 and terms like any ($3::text[]) order by first`;

/** Chinese characters count alone too, since one can be a word. */
export const termsIn = (text: string): Set<string> =>
  new Set([...termsOf([...new Set(text.split(/\s+/))].join(' ')), ...(text.match(/\p{Script=Han}/gu) ?? [])]);

export class Indexer {
  readonly #used: Used;
  readonly #queue = queueByKey();
  readonly #running = new Set<Promise<void>>();
  #isStopped = false;

  constructor(used: Used) {
    this.#used = used;
  }

  /** False if it is not done in time. It then goes on, with the latest sessions first. */
  catchUp(caller: Caller, waitMs: number): Promise<boolean> {
    const work = this.#queue(caller.member, () => this.#index(caller));
    const watched = work
      .catch((err: unknown) => this.#used.log.warn({ err }, 'Past sessions could not be indexed.'))
      .finally(() => this.#running.delete(watched));
    this.#running.add(watched);
    return new Promise((resolve, reject) => {
      const timer = setTimeout(resolve, waitMs, false);
      work.then(() => resolve(true), reject).finally(() => clearTimeout(timer));
    });
  }

  /** By session, the stretches that hold any of the terms, each with those that it holds. */
  async find({ member }: Caller, terms: readonly string[]): Promise<Map<string, Match[]>> {
    const rows = await this.#used.database.unscoped().query<Match>(FIND, [member, terms, terms.map((term) => `% ${term} %`)]);
    const bySession = new Map(rows.map(({ session }) => [session, [] as Match[]]));
    for (const row of rows) bySession.get(row.session)!.push(row);
    return bySession;
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await Promise.all(this.#running);
  }

  async #index(caller: Caller): Promise<void> {
    const [store, { sessions }] = [this.#used.database.unscoped(), this.#used];
    const rows = await store.query<{ session: string; last: number }>(
      'select session, max(last) as last from history_terms where member = $1 group by session',
      [caller.member],
    );
    const indexed = new Map(rows.map(({ session, last }) => [session, last]));
    const due: Stretch[] = [];
    for (const { id, messageCount } of await sessions.all(caller)) {
      const last = indexed.get(id) ?? 0;
      indexed.delete(id);
      if (last >= messageCount) continue;
      for (let from = last - (last % MESSAGES_A_STRETCH) + 1; from <= messageCount; from += MESSAGES_A_STRETCH)
        due.push({ session: id, from, to: Math.min(from + MESSAGES_A_STRETCH - 1, messageCount) });
    }
    // What is left was erased while it was being indexed.
    if (indexed.size > 0) await store.query('delete from history_terms where session = any ($1::uuid[])', [[...indexed.keys()]]);

    while (due.length > 0 && !this.#isStopped) {
      const some = due.splice(0, STRETCHES_AT_ONCE);
      const terms = (await sessions.said(caller, some)).map(
        (said) => ` ${[...termsIn(said.map(({ text }) => text).join(' '))].join(' ')} `,
      );
      const columns = (['session', 'from', 'to'] as const).map((field) => some.map((stretch) => stretch[field]));
      await store.query(STORE, [caller.org, caller.member, ...columns, terms]);
    }
  }
}

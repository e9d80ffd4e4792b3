// Writes and deletes passages in short transactions, since the embedded database has one connection for everyone.
import { termsOf, type Section, type Store } from 'ffai-agent/sdk';
import { markOf, vectorOf } from './lexemes.ts';
import { indexedText } from './passages.ts';

const BATCH = 50;

const INSERT = `
  with added as (
    insert into knowledge_passages (org, document, n, words, place, text, terms)
    select $1, $2, n, words, place, text, terms::tsvector
    from json_to_recordset($3::json) as given (n integer, words integer, place text, text text, terms text)
    returning terms)
  insert into knowledge_terms as known (org, term, passages)
  select $1, term, count(*) from added, unnest(tsvector_to_array(terms)) as term where term <> $4 group by term
  on conflict (org, term) do update set passages = known.passages + excluded.passages`;

const DELETE = `
  with gone as (
    delete from knowledge_passages
    where org = $1 and document = $2 and n = any (array(select n from knowledge_passages where document = $2 order by n limit ${BATCH}))
    returning terms),
  counted as (
    insert into knowledge_terms as known (org, term, passages)
    select $1, term, -count(*) from gone, unnest(tsvector_to_array(terms)) as term where term <> $3 group by term
    on conflict (org, term) do update set passages = known.passages + excluded.passages
    returning term, passages)
  select (select count(*)::integer from gone) as gone, array(select term from counted where passages <= 0) as unused`;

/** Two writers would lock an organisation's terms in different orders. */
const alone = <T>(store: Store, org: string, work: (store: Store) => Promise<T>): Promise<T> =>
  store.transaction(async (inside) => {
    await inside.query('select pg_advisory_xact_lock(hashtextextended($1, 0))', [`knowledge:${org}`]);
    return work(inside);
  });

/** Returns how many terms there were. */
export async function addPassages(
  store: Store,
  { org, id, name }: { org: string; id: string; name: string },
  passages: readonly Section[],
): Promise<number> {
  let words = 0;
  for (let start = 0; start < passages.length; start += BATCH) {
    const rows = passages.slice(start, start + BATCH).map(({ place, text }, index) => {
      const terms = termsOf(indexedText(name, { place, text }));
      words += terms.length;
      return { n: start + index, words: terms.length, place, text, terms: vectorOf(org, terms) };
    });
    await alone(store, org, (inside) => inside.query(INSERT, [org, id, JSON.stringify(rows), markOf(org)]));
  }
  return words;
}

/** Deletes a document that is not ready, with its passages and the terms that only it held. */
export async function purge(store: Store, org: string, id: string): Promise<void> {
  for (let isDone = false; !isDone;) {
    isDone = await alone(store, org, async (inside) => {
      const { gone, unused } = (await inside.query<{ gone: number; unused: string[] }>(DELETE, [org, id, markOf(org)]))[0]!;
      await inside.query('delete from knowledge_terms where org = $1 and term = any ($2::text[])', [org, unused]);
      if (gone < BATCH) await inside.query('delete from knowledge_documents where org = $1 and id = $2', [org, id]);
      return gone < BATCH;
    });
  }
}

/** Purges what a server that stopped left half written or half deleted. */
export async function sweep(store: Store, org: string): Promise<void> {
  const left = await store.query<{ id: string }>(
    "select id from knowledge_documents where org = $1 and not ready and created_at < now() - interval '1 hour'",
    [org],
  );
  for (const { id } of left) await purge(store, org, id);
}

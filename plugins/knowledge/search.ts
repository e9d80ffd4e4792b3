// The full-text index gives a bounded number of candidates, and BM25 ranks them.
import { termsOf, type Member, type Store } from 'ffai-agent/sdk';
import { READABLE, readerOf } from './audience.ts';
import { markOf, quoted } from './lexemes.ts';

const MOST_TERMS = 32;
const CANDIDATES = 1000;
const MOST_COMMON_TERMS = 5;

export interface Question {
  readonly query: string;
  readonly limit?: number;
}

export interface Hit {
  documentId: string;
  document: string;
  place: string;
  text: string;
}

interface Term {
  term: string;
  passages: number;
  total: number;
  meanWords: number;
}

const TERMS = `
  select term, known.passages, total, "meanWords" from knowledge_terms known,
    (select sum(passages)::float8 as total, greatest(sum(words)::float8 / sum(passages), 1) as "meanWords"
      from knowledge_documents where org = $1 and ready) as totals
  where org = $1 and term = any ($2::text[]) and total > 0 order by known.passages, term limit ${MOST_TERMS}`;

/** `is true` keeps the planner to the full-text index, whatever its statistics say. Rights apply before any limit. */
const RANKED = `
  with candidates as materialized (
    select found.* from unnest($3::text[]) as net, lateral (
      select document, n, words, ts_filter(setweight(terms, 'A', $4::text[]), '{a}') as matched from knowledge_passages
      where terms @@ net::tsquery
        and (org = $1 and document in (select id from knowledge_documents where org = $1 and ready and ${READABLE})) is true
      limit ${CANDIDATES}) as found),
  best as (
    select distinct document, n, (
      select sum(($5::float8[])[array_position($4::text[], lexeme)] * cardinality(positions)
        / (cardinality(positions) + 0.3::float8 + 0.9::float8 * words / $6::float8)) from unnest(matched)) as score
    from candidates order by score desc, document, n limit $7)
  select best.document as "documentId", (select name from knowledge_documents where id = best.document) as document, place, text
  from best join knowledge_passages using (document, n) order by score desc, best.document, n`;

/**
 * The queries that gather candidates, given the terms from the rarest on. Every passage with a rare term is one. Common
 * terms are in too many, so they count in twos, and all together.
 */
function netsFor(terms: readonly Term[]): string[] {
  let sum = 0;
  const rare = terms.filter(({ passages }) => (sum += passages) <= CANDIDATES).map(({ term }) => quoted(term));
  const common = terms.slice(rare.length, rare.length + MOST_COMMON_TERMS).map(({ term }) => quoted(term));
  const pairs = common.slice(0, 3).flatMap((first, index) => common.slice(index + 1, 3).map((second) => `${first} & ${second}`));
  return [...new Set([rare.join(' | '), common.join(' & '), pairs.join(' | ')])].filter(Boolean);
}

export async function search(
  store: Store,
  org: string,
  member: Member,
  { query, limit = 5 }: Question,
): Promise<{ passages: Hit[] }> {
  const terms = await store.query<Term>(TERMS, [org, [...new Set(termsOf(query))]]);
  if (terms.length === 0) return { passages: [] };
  const words = terms.map(({ term }) => term);
  const weights = terms.map(({ passages, total }) => Math.log(1 + (Math.max(total - passages, 0) + 0.5) / (passages + 0.5)));
  return store.transaction(async (inside) => {
    await inside.query("select set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)");
    const ranked = (nets: string[]): Promise<Hit[]> =>
      inside.query<Hit>(RANKED, [
        org,
        readerOf(member),
        nets.map((net) => `${quoted(markOf(org))} & (${net})`),
        words,
        weights,
        terms[0]!.meanWords,
        limit,
      ]);
    const [nets, widest] = [netsFor(terms), words.map(quoted).join(' | ')];
    const passages = await ranked(nets);
    return { passages: passages.length < limit && !nets.includes(widest) ? await ranked([...nets, widest]) : passages };
  });
}

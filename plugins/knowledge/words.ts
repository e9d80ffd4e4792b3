// The full-text index gives a bounded number of candidates, and BM25 ranks them.
import type { Asker, Store } from 'ffai-agent/sdk';
import { READABLE, readerOf } from './audience.ts';
import { markOf, quoted } from './lexemes.ts';
import type { Query } from './query.ts';
import { B, K1, rarity, reranked, type Passage, type Scored } from './ranking.ts';

const MOST_TERMS = 32;
const CANDIDATES = 1000;
const MOST_COMMON_TERMS = 5;
const RERANKED = 50;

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
  where org = $1 and term = any ($2::text[]) and total > 0 order by term`;

/** `is true` keeps the planner to the full-text index, whatever its statistics say. Rights apply before any limit. */
const RANKED = `
  with candidates as materialized (
    select found.* from unnest($3::text[]) as net, lateral (
      select document, n, ${K1} * (${1 - B} + ${B} * words / $6::float8) as half,
        ts_filter(setweight(terms, 'A', $4::text[]), '{a}') as matched from knowledge_passages
      where terms @@ net::tsquery
        and (org = $1 and document in (select id from knowledge_documents where org = $1 and ready and ${READABLE})) is true
      limit ${CANDIDATES}) as found),
  best as (
    select distinct document, n, half, (
      select sum(($5::float8[])[array_position($4::text[], lexeme)] * cardinality(positions)
        / (cardinality(positions) + half)) from unnest(matched)) as score
    from candidates order by score desc, document, n limit ${RERANKED})
  select best.document as "documentId", (select name from knowledge_documents where id = best.document) as document,
    n, place, text, score, half
  from best join knowledge_passages using (document, n) order by score desc, best.document, n`;

/**
 * The queries that gather candidates, given the terms from the weightiest on. Every passage with a rare term is one.
 * Common terms are in too many, so they count in twos, and all together.
 */
function netsFor(terms: readonly Term[]): string[] {
  const [rare, common]: [string[], string[]] = [[], []];
  let room = CANDIDATES;
  for (const { term, passages } of terms) {
    if (passages <= room) {
      rare.push(quoted(term));
      room -= passages;
    } else if (common.length < MOST_COMMON_TERMS) common.push(quoted(term));
  }
  const pairs = common.slice(0, 3).flatMap((first, index) => common.slice(index + 1, 3).map((second) => `${first} & ${second}`));
  return [...new Set([rare.join(' | '), common.join(' & '), pairs.join(' | ')])].filter(Boolean);
}

export async function byWords(store: Store, { org, member }: Asker, { shares, characters }: Query): Promise<Passage[]> {
  const terms = (await store.query<Term>(TERMS, [org, [...shares.keys()]]))
    .map((known) => ({ ...known, weight: shares.get(known.term)! * rarity(known.passages, known.total) }))
    .sort((a, b) => b.weight - a.weight)
    .slice(0, MOST_TERMS);
  if (terms.length === 0) return [];
  const weights = new Map(terms.map(({ term, weight }) => [term, weight]));
  const words = [...weights.keys()];
  const best = await store.transaction(async (inside) => {
    await inside.query("select set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)");
    const ranked = (nets: string[]): Promise<(Passage & Scored)[]> =>
      inside.query(RANKED, [
        org,
        readerOf(member),
        nets.map((net) => `${quoted(markOf(org))} & (${net})`),
        words,
        [...weights.values()],
        terms[0]!.meanWords,
      ]);
    const [nets, widest] = [netsFor(terms), words.map(quoted).join(' | ')];
    const passages = await ranked(nets);
    return passages.length < RERANKED && !nets.includes(widest) ? ranked([...nets, widest]) : passages;
  });
  return reranked(best, weights, characters);
}

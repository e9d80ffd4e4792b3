// BM25, the second look that the best passages get for what the index does not hold, and the blending of rankings.
import { termsOf } from 'ffai-agent/sdk';

export const [K1, B] = [0.9, 0.7];
const HEADING = 0.25;
const CHARACTER = 0.5;
/** The usual constant of reciprocal rank fusion. */
const DAMPING = 60;

export interface Passage {
  readonly documentId: string;
  readonly document: string;
  readonly n: number;
  readonly place: string;
  readonly text: string;
}

export interface Scored {
  readonly place: string;
  readonly text: string;
  readonly score: number;
  /** How many repeats of a term earn half of its weight: more in a longer passage. */
  readonly half: number;
}

export const rarity = (holders: number, total: number): number =>
  Math.log(1 + (Math.max(total - holders, 0) + 0.5) / (holders + 0.5));

const sum = (numbers: readonly number[]): number => numbers.reduce((total, number) => total + number, 0);

/** Adds to the score for terms in the headings, and for single characters, which Chinese words of like meaning often share. */
export function reranked<T extends Scored>(
  passages: readonly T[],
  weights: ReadonlyMap<string, number>,
  characters: readonly string[],
): T[] {
  const forCharacters = characters.map((character) => {
    const counts = passages.map(({ place, text }) => (place + text).split(character).length - 1);
    const weight = 1 + rarity(counts.filter(Boolean).length, passages.length);
    return counts.map((count, index) => (weight * count) / (count + passages[index]!.half));
  });
  return passages
    .map((passage, index) => {
      const heading = sum([...new Set(termsOf(passage.place))].map((term) => weights.get(term) ?? 0)) / (K1 + 1);
      return { ...passage, score: passage.score + HEADING * heading + CHARACTER * sum(forCharacters.map((row) => row[index]!)) };
    })
    .sort((a, b) => b.score - a.score);
}

/** By reciprocal rank. A tie goes to the earlier ranking. */
export function blended(rankings: readonly (readonly Passage[])[]): Passage[] {
  const scored = new Map<string, { passage: Passage; score: number }>();
  for (const ranking of rankings)
    for (const [rank, passage] of ranking.entries()) {
      const key = `${passage.documentId}/${passage.n}`;
      scored.set(key, { passage, score: (scored.get(key)?.score ?? 0) + 1 / (DAMPING + rank + 1) });
    }
  return [...scored.values()].sort((a, b) => b.score - a.score).map(({ passage }) => passage);
}

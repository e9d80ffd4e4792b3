// What a query asks for. Chinese is indexed in pairs of characters, and a pair that straddles two words is rare but says little.
import { termsOf } from 'ffai-agent/sdk';

const CHINESE = /\p{Script=Han}+/gu;
const ASKING =
  /为什么|什么样?|怎么[样办]?|怎样|如何|哪[里儿些个]?|是不是|有没有|能不能|会不会|可不可以|是否|多少|请问|我[想们]|可以|应该|时候|意思|一[下个]|[吗呢吧啊谁]/g;
const GRAMMAR = /^[的了是在把被和与或里我你他她它这那个就都也还要会能该让给对有从用时上不]$/;
/** A Chinese word often gives several pairs, so each counts for less than a word in letters. */
const SHARES = { letters: 1, word: 0.6, straddling: 0.2, asking: 0.02 };

const segmenter = new Intl.Segmenter('zh', { granularity: 'word' });

export interface Query {
  /** Each term, and the share of its usual weight that it gets. */
  readonly shares: ReadonlyMap<string, number>;
  /** The Chinese characters that carry meaning. */
  readonly characters: readonly string[];
}

const isLone = (word: string): boolean => word.length === 1 && !GRAMMAR.test(word);

function wordingOf(text: string): Query {
  const shares = new Map(termsOf(text).map((term) => [term, term.replace(CHINESE, '') === '' ? SHARES.asking : SHARES.letters]));
  const raise = (part: string, share: number): void => {
    for (const term of termsOf(part)) if (shares.has(term)) shares.set(term, Math.max(shares.get(term)!, share));
  };
  const meant: string[] = [];
  for (const run of text.normalize('NFKC').replace(ASKING, ' ').match(CHINESE) ?? []) {
    raise(run, SHARES.straddling);
    const words = Array.from(segmenter.segment(run), ({ segment }) => segment);
    for (const [index, word] of words.entries()) {
      if (GRAMMAR.test(word)) continue;
      meant.push(...word);
      // The segmenter leaves a word that it does not know as lone characters.
      const next = words[index + 1] ?? '';
      raise(isLone(word) && isLone(next) ? word + next : word, SHARES.word);
    }
  }
  return { shares, characters: [...new Set(meant)] };
}

/** Several wordings make one search, in which a term counts once for each wording that has it. */
export function queryOf(texts: readonly string[]): Query {
  const [wordings, shares] = [texts.map(wordingOf), new Map<string, number>()];
  for (const wording of wordings) for (const [term, share] of wording.shares) shares.set(term, (shares.get(term) ?? 0) + share);
  return { shares, characters: [...new Set(wordings.flatMap(({ characters }) => characters))] };
}

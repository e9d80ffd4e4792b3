import { stemmer } from 'stemmer';

const WORDS =
  /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]+|(?:(?![\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}])[\p{L}\p{N}\p{M}])+/gu;
const UNSPACED = /^[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/u;
const LONGEST_TERM = 64;
const COMMON = new Set(
  'a an and are as at be by can do does for from how i in is it me my of on or that the this to was we what when where which who why will with you your'.split(
    ' ',
  ),
);

/** The terms by which a text is searched: the stems of English words, and each pair of neighbouring characters in Chinese. */
export function termsOf(text: string): string[] {
  const words = text.normalize('NFKC').toLowerCase().match(WORDS) ?? [];
  return words.flatMap((word) => {
    if (!UNSPACED.test(word)) return COMMON.has(word) ? [] : stemmer(word.slice(0, LONGEST_TERM).toWellFormed());
    const characters = [...word];
    return characters.length === 1 ? word : characters.slice(1).map((character, index) => characters[index] + character);
  });
}

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const onPath = (names) =>
  names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name))).find(existsSync);

export const chromium = process.env.CHROMIUM_PATH ?? onPath(['chromium', 'chromium-browser', 'google-chrome']);

/** Public recordings and vectors, which are not part of the project. */
export const corpus = process.env.FFAI_TEST_CORPUS ?? join(import.meta.dirname, '../../../shared/corpus');

const PRESENT = {
  PostgreSQL: process.env.FFAI_TEST_POSTGRES,
  Chromium: chromium,
  strace: onPath(['strace']),
  jq: onPath(['jq']) && onPath(['curl']),
  'the corpus': existsSync(corpus),
};

/** A suite that is skipped, and named as skipped, where the machine lacks what it needs. */
export function describeWith(need, title, suite) {
  if (PRESENT[need]) describe(title, suite);
  else describe(`${title} (needs ${need})`, () => it('is skipped'));
}

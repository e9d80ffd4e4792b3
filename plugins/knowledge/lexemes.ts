// The SDK's terms in the text forms of tsvector and tsquery, so that no dictionary or locale of the database is involved.

const MOST_REPEATS = 20;

export const quoted = (term: string): string => `'${term.replace(/['\\]/g, '$&$&')}'`;

/** Every passage holds this, so that the index itself keeps to one organisation. No text gives such a term. */
export const markOf = (org: string): string => `@${org}`;

/** Positions serve only to count how often a term occurs. */
export function vectorOf(org: string, terms: readonly string[]): string {
  const counts = new Map<string, number>();
  for (const term of terms) counts.set(term, Math.min((counts.get(term) ?? 0) + 1, MOST_REPEATS));
  const entries = [...counts].map(
    ([term, count]) => `${quoted(term)}:${Array.from({ length: count }, (_, at) => at + 1).join()}`,
  );
  return [quoted(markOf(org)), ...entries].join(' ');
}

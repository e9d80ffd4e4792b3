const RUN_LENGTH = 800;

export interface Numbered {
  readonly number: number;
  readonly text: string;
}

/** Joins lines or rows into runs of about a paragraph, each with a place such as "rows 2-9". */
export function runsOf(unit: 'line' | 'row', items: readonly Numbered[]): { place: string; text: string }[] {
  const runs: { first: number; last: number; text: string }[] = [];
  for (const { number, text } of items) {
    const run = runs.at(-1);
    if (run && run.text.length + text.length < RUN_LENGTH) Object.assign(run, { last: number, text: `${run.text}\n${text}` });
    else runs.push({ first: number, last: number, text });
  }
  return runs.map(({ first, last, text }) => ({
    place: first === last ? `${unit} ${first}` : `${unit}s ${first}-${last}`,
    text,
  }));
}

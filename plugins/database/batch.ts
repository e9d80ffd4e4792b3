// The group commit: one statement in flight, which carries every unit that has queued since the last.
import { hash } from 'node:crypto';
import type { BatchResult, BatchRow, Fragment } from 'ffai-agent/sdk';
import { isConnectionError, query, type Engine } from './engine.ts';

// A fragment's rows travel as one parameter. JSON never holds these characters raw, and a value that does is refused.
const [NULL, ROW, FIELD] = ['\x1d', '\x1e', '\x1f'];
// eslint-disable-next-line no-control-regex
const RESERVED = /[\0\x1d-\x1f]/;
const MOST_UNITS = 256;
const TIMEOUT_MS = 10_000;
const NOTHING: BatchResult = { refusals: [], values: {} };

interface Unit {
  readonly rows: readonly BatchRow[];
  resolve(result: BatchResult): void;
  reject(error: unknown): void;
}

interface Checked {
  fragment: string;
  unit: number;
  refusal: string | null;
  value: string | null;
}

function sqlFor(fragments: readonly Fragment[]): string {
  const rows = fragments.map(({ columns }, index) => {
    const fields = Object.entries({ unit: 'int', ...columns }).map(([name, type], at) => `f[${at + 1}]::${type} as "${name}"`);
    return `rows${index} as (select ${fields.join(', ')} from string_to_table($${index + 1}, chr(30)) line, string_to_array(line, chr(31), chr(29)) f)`;
  });
  const checks = fragments.flatMap(({ name, check }, index) =>
    check ? [`select '${name}'::text, * from (${check.replaceAll('$rows', `rows${index}`)}) c`] : [],
  );
  const checked = `checked (fragment, unit, refusal, value) as materialized (${checks.join(' union all ') || "select '', 0, null, null where false"})`;
  const accepted = (index: number): string =>
    `(select * from rows${index} where unit <> all (array(select unit from checked where refusal is not null)))`;
  const writes = fragments.flatMap(({ write }, index) =>
    write ? [`write${index} as (${write.replaceAll('$rows', accepted(index))})`] : [],
  );
  return `with ${[...rows, checked, ...writes].join(',\n')}\nselect * from checked where refusal is not null or value is not null`;
}

export class Batcher {
  readonly #engine: Engine;
  readonly #statements = new Map<string, { name: string; text: string }>();
  #waiting: Unit[] = [];
  #isFlushing = false;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  add(rows: readonly BatchRow[]): Promise<BatchResult> {
    return new Promise((resolve, reject) => {
      const unsafe = rows.find(({ values }) => values.some((value) => typeof value === 'string' && RESERVED.test(value)));
      if (unsafe) throw new Error(`A row of ${unsafe.fragment.name} holds a raw control character. Pass text as JSON.`);
      this.#waiting.push({ rows, resolve, reject });
      if (!this.#isFlushing) setImmediate(() => void this.#flush());
      this.#isFlushing = true;
    });
  }

  async #flush(): Promise<void> {
    while (this.#waiting.length > 0) await this.#commit(this.#waiting.splice(0, MOST_UNITS));
    this.#isFlushing = false;
  }

  /** A statement that the database refused is split, until the bad unit fails alone. */
  async #commit(units: readonly Unit[]): Promise<void> {
    let checked: Checked[];
    try {
      checked = await this.#run(units);
    } catch (error) {
      const uncertain = isConnectionError(error);
      if (uncertain || units.length === 1)
        return units.forEach((unit) => unit.reject(Object.assign(error as Error, { uncertain })));
      await this.#commit(units.slice(0, units.length >> 1));
      return this.#commit(units.slice(units.length >> 1));
    }
    const results = units.map(() => NOTHING);
    for (const { fragment, unit, refusal, value } of checked) {
      const { refusals, values } = results[unit]!;
      results[unit] = {
        refusals: refusal === null ? refusals : [...refusals, refusal],
        values: value === null ? values : { ...values, [fragment]: value },
      };
    }
    units.forEach((unit, index) => unit.resolve(results[index]!));
  }

  #run(units: readonly Unit[]): Promise<Checked[]> {
    const lines = new Map<Fragment, string>();
    units.forEach(({ rows }, unit) => {
      for (const { fragment, values } of rows) {
        const earlier = lines.get(fragment);
        let line = earlier === undefined ? `${unit}` : earlier + ROW + unit;
        for (const value of values) line += FIELD + (value ?? NULL);
        lines.set(fragment, line);
      }
    });
    const fragments = [...lines.keys()].sort((a, b) => (a.name < b.name ? -1 : 1));
    const key = fragments.map(({ name }) => name).join();
    let statement = this.#statements.get(key);
    if (!statement) this.#statements.set(key, (statement = { text: sqlFor(fragments), name: `batch_${hash('sha1', key)}` }));
    return query(this.#engine, {
      ...statement,
      values: fragments.map((fragment) => lines.get(fragment)),
      query_timeout: TIMEOUT_MS,
    }) as Promise<Checked[]>;
  }
}

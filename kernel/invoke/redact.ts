import { Problem, isObject, isTooDeep, MAX_JSON_DEPTH } from '../../sdk/index.ts';
import { ASSIGNMENT, HINT, SECRET_FIELD, SHAPES, UNFINISHED, escapeRegExp } from './secret-shapes.ts';

export const MARKER = '[REDACTED]';

/** Shorter values, such as a placeholder key for a local model, would match ordinary words. */
const SHORTEST_VALUE = 8;

const shapes = new RegExp(SHAPES, 'g');
const unfinished = new RegExp(UNFINISHED, 'g');

function findFrom(pattern: RegExp, text: string, from: number): RegExpExecArray | null {
  pattern.lastIndex = from;
  return pattern.exec(text);
}

/** Removes secrets that are known by their shape, by the name of their field, or by their value. */
export class Redactor {
  readonly #values: readonly string[];
  readonly #whole: RegExp;
  readonly #valueHint: RegExp | undefined;

  constructor(values: Iterable<string>) {
    const spellings = (value: string): string[] => [
      value,
      JSON.stringify(value).slice(1, -1),
      encodeURIComponent(Buffer.from(value).toString()),
    ];
    const long = [...values].filter((value) => value.length >= SHORTEST_VALUE);
    this.#values = [...new Set(long.flatMap(spellings))].sort((a, b) => b.length - a.length);
    const anyValue = (spell: (value: string) => string): string =>
      this.#values.map((value) => escapeRegExp(spell(value))).join('|');
    this.#whole = long.length > 0 ? new RegExp(`${anyValue(String)}|${SHAPES}`, 'g') : shapes;
    this.#valueHint = long.length > 0 ? new RegExp(anyValue((value) => JSON.stringify(value).slice(1, -1))) : undefined;
  }

  /** For what people and models say. `password = input()` in a conversation is left alone. */
  prose(text: string): string {
    return text.replace(this.#whole, `$1${MARKER}`);
  }

  /** For text that goes to or comes from a tool. */
  data(text: string): string {
    return this.prose(text).replace(ASSIGNMENT, `$1$2$3$4$5${MARKER}`);
  }

  /** Returns a redacted copy with its JSON text, and whether anything was removed. */
  json(original: unknown): { value: unknown; text: string; changed: boolean } {
    if (isTooDeep(original)) throw new Problem(400, 'too_deep', `The value is nested more than ${MAX_JSON_DEPTH} levels deep.`);
    const text = JSON.stringify(original) ?? 'null';
    const copy: unknown = JSON.parse(text);
    if (!HINT.test(text) && !this.#valueHint?.test(text)) return { value: copy, text, changed: false };
    const value = this.#walk(copy, false);
    const redacted = JSON.stringify(value);
    return { value, text: redacted, changed: redacted !== text };
  }

  #walk(value: unknown, isSecret: boolean): unknown {
    if (typeof value === 'string') return isSecret && value !== '' ? MARKER : this.data(value);
    if (typeof value === 'number') return isSecret || this.#values.includes(String(value)) ? MARKER : value;
    if (Array.isArray(value)) return value.map((item) => this.#walk(item, isSecret));
    if (!isObject(value)) return value;
    const fields = Object.entries(value).map(([key, item]) => [
      this.prose(key),
      this.#walk(item, isSecret || SECRET_FIELD.test(key)),
    ]);
    return Object.fromEntries(fields);
  }

  /**
   * Redacts prose that arrives in pieces, with the same result as `prose` on the whole. Each call returns what is
   * safe to show, and holds back only a tail that could start a secret.
   */
  stream(): (piece: string, isLast: boolean) => string {
    let held = '';
    let before = '';
    return (piece, isLast) => {
      const text = before + held + piece;
      let from = before.length;
      let safe = '';
      let hold = -1;
      for (;;) {
        if (hold < from) hold = isLast ? text.length : this.#unfinishedAt(text, from);
        const match = findFrom(this.#whole, text, from);
        if (!match || match.index >= hold) break;
        safe += text.slice(from, match.index) + (match[1] ?? '') + MARKER;
        from = match.index + match[0].length;
      }
      // A shape looks two characters back to tell whether it starts a word.
      [before, held] = [text.slice(Math.max(0, hold - 2), hold), text.slice(hold)];
      return safe + text.slice(from, hold);
    };
  }

  #unfinishedAt(text: string, from: number): number {
    let earliest = findFrom(unfinished, text, from)?.index ?? text.length;
    for (const value of this.#values) {
      let at = text.indexOf(value[0]!, Math.max(from, text.length - value.length + 1));
      while (at >= 0 && at < earliest && !value.startsWith(text.slice(at))) at = text.indexOf(value[0]!, at + 1);
      if (at >= 0 && at < earliest) earliest = at;
    }
    return earliest;
  }
}

/** The redactor of each organisation: the server's own secrets, and those in its vault. */
export class Redactors {
  readonly #serverSecrets: () => string[];
  readonly #byOrg = new Map<string, { secrets: ReadonlyMap<string, string>; redactor: Redactor }>();
  #server: Redactor | undefined;

  constructor(serverSecrets: () => string[]) {
    this.#serverSecrets = serverSecrets;
  }

  get #plain(): Redactor {
    return (this.#server ??= new Redactor(this.#serverSecrets()));
  }

  /** Call this when the server's secrets may have changed. */
  reset(): void {
    this.#server = undefined;
    for (const [org, { secrets }] of this.#byOrg) if (this.#byOrg.delete(org)) this.of(org, secrets);
  }

  of(org: string, secrets: ReadonlyMap<string, string>): Redactor {
    if (secrets.size === 0) return this.#plain;
    if (this.#byOrg.get(org)?.secrets !== secrets) {
      this.#byOrg.set(org, { secrets, redactor: new Redactor([...this.#serverSecrets(), ...secrets.values()]) });
    }
    return this.latest(org);
  }

  /** For where the vault cannot be asked. A value that was never read from it on this replica cannot leak from here. */
  latest(org: string): Redactor {
    return this.#byOrg.get(org)?.redactor ?? this.#plain;
  }

  /** A log line belongs to no one organisation. */
  line(text: string): string {
    let value = this.#plain.json(JSON.parse(text)).value;
    for (const { redactor } of this.#byOrg.values()) value = redactor.json(value).value;
    return `${JSON.stringify(value)}\n`;
  }
}

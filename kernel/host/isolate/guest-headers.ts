type Pair = [name: string, value: string];
export type HeadersInit = Iterable<readonly unknown[]> | Record<string, unknown>;

function keyOf(name: unknown): string {
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(String(name))) throw new TypeError(`"${String(name)}" is not a header's name.`);
  return String(name).toLowerCase();
}

function valueOf(value: unknown): string {
  const text = String(value).trim();
  if (/[\0\r\n\u0100-\uffff]/.test(text)) throw new TypeError("A header's value is one line of Latin-1 text.");
  return text;
}

export class Headers {
  readonly #values = new Map<string, string[]>();

  constructor(init: HeadersInit = {}) {
    for (const [name, value] of Symbol.iterator in init ? init : Object.entries(init)) this.append(name, value);
  }

  get [Symbol.toStringTag](): string {
    return 'Headers';
  }

  append(name: unknown, value: unknown): void {
    this.#values.set(keyOf(name), [...(this.#values.get(keyOf(name)) ?? []), valueOf(value)]);
  }

  set(name: unknown, value: unknown): void {
    this.#values.set(keyOf(name), [valueOf(value)]);
  }

  get(name: unknown): string | null {
    return this.#values.get(keyOf(name))?.join(keyOf(name) === 'cookie' ? '; ' : ', ') ?? null;
  }

  getSetCookie(): string[] {
    return [...(this.#values.get('set-cookie') ?? [])];
  }

  has(name: unknown): boolean {
    return this.#values.has(keyOf(name));
  }

  delete(name: unknown): void {
    this.#values.delete(keyOf(name));
  }

  forEach(visit: (value: string, name: string, headers: this) => void, receiver?: unknown): void {
    for (const [name, value] of this) visit.call(receiver, value, name, this);
  }

  keys(): IterableIterator<string> {
    return [...this].map(([name]) => name).values();
  }

  values(): IterableIterator<string> {
    return [...this].map(([, value]) => value).values();
  }

  entries(): IterableIterator<Pair> {
    return this[Symbol.iterator]();
  }

  [Symbol.iterator](): IterableIterator<Pair> {
    return [...this.#values.keys()]
      .sort()
      .map((name): Pair => [name, this.get(name)!])
      .values();
  }
}

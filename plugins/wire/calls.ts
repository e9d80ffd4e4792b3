import { ModelError, type CallFragment, type ModelCall } from 'ffai-agent/sdk';

/** Past this a call is not tried for an early start, since each try parses all of it again. */
const LONGEST_HINT = 16_384;
const MOST_CALLS = 1024;
const MOST_ARGUMENT_CHARS = 4_000_000;

interface Assembling {
  readonly id: string;
  name: string;
  arguments: string;
  opaque?: unknown;
}

function isWhole(text: string): boolean {
  if (!text.trimEnd().endsWith('}')) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Joins the fragments of tool calls. Vendors leave out the index or the id, or repeat either one for a different call. */
export class CallAssembler {
  readonly #names: ReadonlyMap<string, string>;
  readonly #calls: Assembling[] = [];
  readonly #latest = new Map<number | string, Assembling>();
  #hinted = 0;
  #chars = 0;

  constructor(names: ReadonlyMap<string, string>) {
    this.#names = names;
  }

  add({ index, id, name = '', text = '', opaque }: CallFragment): void {
    const key = index ?? (id || undefined);
    let call = key === undefined ? this.#calls.at(-1) : this.#latest.get(key);
    const isAnother =
      call?.name &&
      name &&
      (name !== call.name ||
        (id && id !== call.id) ||
        ((text.trimStart().startsWith('{') || index == null) && isWhole(call.arguments)));
    if (!call || isAnother) this.#calls.push((call = { id: id ?? '', name, arguments: '' }));
    if (key !== undefined) this.#latest.set(key, call);
    if ((this.#chars += text.length) > MOST_ARGUMENT_CHARS || this.#calls.length > MOST_CALLS) {
      throw new ModelError(
        'model_bad_stream',
        `The model's reply passed ${MOST_CALLS} calls or ${MOST_ARGUMENT_CHARS} characters of arguments.`,
      );
    }
    call.name ||= name;
    call.arguments += text;
    call.opaque ??= opaque ?? undefined;
  }

  /** The next call, if it looks whole. */
  nextHint(): ModelCall | undefined {
    const call = this.#calls[this.#hinted];
    if (!call?.name || call.arguments.length > LONGEST_HINT || !isWhole(call.arguments)) return undefined;
    this.#hinted++;
    return this.#finished(call);
  }

  all(isCutOff: boolean): ModelCall[] {
    return this.#calls.map((call) => this.#finished(call, isCutOff && !isWhole(call.arguments)));
  }

  #finished({ name, arguments: text, opaque }: Assembling, cutOff?: boolean): ModelCall {
    return { name: this.#names.get(name) ?? name, arguments: text, opaque, cutOff };
  }
}

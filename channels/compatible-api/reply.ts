// A turn's events as the one text that these protocols have room for.
import { estimateTokens, type ToolResultEvent, type TurnEvent } from 'ffai-agent/sdk';

const GAP = '\n\n';

/** The longest start of a text for which `fits` holds. */
function startOf(text: string, fits: (start: string) => boolean): string {
  let [low, high] = [0, text.length];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    [low, high] = fits(text.slice(0, middle)) ? [middle, high] : [low, middle - 1];
  }
  return text.slice(0, /[\ud800-\udbff]/.test(text.charAt(low - 1)) ? low - 1 : low);
}

export class Reply {
  readonly pieces: string[] = [];
  readonly files = new Map<string, NonNullable<ToolResultEvent['files']>[number]>();
  model: string | undefined;
  isCut = false;
  isCompacted = false;
  /** Told of each new piece, and of the cut. */
  onChange: (() => void) | undefined;
  readonly #mostTokens: number;
  #chars = 0;
  /** Never under the estimate for the whole, which is made only when this passes the limit. */
  #tokens = 0;
  /** How far the events have come. A snapshot starts again, and so falls behind `#chars`. */
  #read = 0;
  #gap = '';

  constructor(mostTokens: number) {
    this.#mostTokens = mostTokens;
  }

  get text(): string {
    return this.pieces.join('');
  }

  readonly take = (event: TurnEvent): void => {
    if (event.type === 'snapshot') {
      [this.#read, this.#gap] = [0, ''];
      event.events.forEach(this.take);
    } else if (event.type === 'assistant_text') {
      const text = this.#gap + event.text;
      const unseen = text.slice(Math.max(0, this.#chars - this.#read));
      [this.#read, this.#gap] = [this.#read + text.length, ''];
      if (unseen && !this.isCut) this.#add(unseen);
    } else if (event.type === 'tool_use') this.#gap = this.#read > 0 ? GAP : '';
    else if (event.type === 'tool_result') for (const file of event.files ?? []) this.files.set(file.id, file);
    else if (event.type === 'turn_started') this.model = event.model;
    else if (event.type === 'compact_boundary') this.isCompacted = true;
  };

  /** Adds words of our own, which are never cut. */
  append(paragraph: string): void {
    this.pieces.push(this.pieces.length > 0 ? GAP + paragraph : paragraph);
  }

  #add(piece: string): void {
    this.#tokens += estimateTokens(piece);
    if (this.#tokens > this.#mostTokens) this.#tokens = estimateTokens(this.text + piece);
    this.isCut = this.#tokens > this.#mostTokens;
    const before = this.isCut ? this.text : '';
    const kept = this.isCut ? startOf(piece, (start) => estimateTokens(before + start) <= this.#mostTokens) : piece;
    if (kept) this.pieces.push(kept);
    this.#chars += kept.length;
    this.onChange?.();
  }
}

import { ModelError, type Block, type ModelCall, type ModelSink } from '../../sdk/index.ts';
import { textOf } from './transcript.ts';
import type { Turn } from './turn.ts';

type Kind = 'assistant_text' | 'thinking';

/**
 * A reply as it streams in. A delta costs one concatenation: redaction and delivery happen for the first delta at
 * once, and for the rest in joined pieces.
 */
export class Draft implements ModelSink {
  readonly signal: AbortSignal;
  hasStalled = false;
  /** When the first output came. */
  firstAt: number | undefined;
  readonly #turn: Turn;
  readonly #isShown: boolean;
  readonly #onCall: ((call: ModelCall) => void) | undefined;
  readonly #controller = new AbortController();
  readonly #said = { assistant_text: '', thinking: '' };
  #redact: Partial<Record<Kind, (piece: string, isLast: boolean) => string>> = {};
  #kind: Kind | undefined;
  #unsent = '';
  #joiner: NodeJS.Timeout | undefined;
  #watchdog: NodeJS.Timeout;
  #deadline: NodeJS.Timeout | undefined;
  #heardAt = performance.now();
  #isOpen = true;

  /** Without `onCall` the reply is no part of the conversation, and nobody is shown it. */
  constructor(turn: Turn, onCall?: (call: ModelCall) => void, timeoutMs?: number) {
    this.#turn = turn;
    this.#onCall = onCall;
    this.#isShown = onCall !== undefined;
    this.signal = this.#controller.signal;
    this.#watchdog = setTimeout(this.#watch, turn.core.limits.stallMs);
    if (timeoutMs) this.#deadline = setTimeout(() => this.#giveUp(`The model took more than ${timeoutMs / 1000} s.`), timeoutMs);
    turn.signal.addEventListener('abort', this.#abort);
  }

  text(delta: string): void {
    this.#add('assistant_text', delta);
  }

  thinking(delta: string): void {
    this.#add('thinking', delta);
  }

  call(call: ModelCall): void {
    if (!this.#isOpen) return;
    this.firstAt ??= Date.now();
    this.#finishText();
    this.#onCall?.(call);
  }

  alive(): void {
    this.#heardAt = performance.now();
  }

  /** Takes no more deltas, and returns what was said. */
  close(): Block[] {
    this.#isOpen = false;
    clearTimeout(this.#watchdog);
    clearTimeout(this.#deadline);
    this.#turn.signal.removeEventListener('abort', this.#abort);
    this.#finishText();
    const { thinking, assistant_text: text } = this.#said;
    return [...(thinking ? [{ type: 'thinking', thinking } as const] : []), ...(text ? [{ type: 'text', text } as const] : [])];
  }

  /** Shows the tail that redaction held back. */
  #finishText(): void {
    this.#send();
    for (const kind of ['thinking', 'assistant_text'] as const) this.#release(kind, this.#redact[kind]?.('', true));
    this.#redact = {};
  }

  /** Text that goes on after a call or a continuation is redacted as one with what came before it. */
  #redactorFor(kind: Kind): (piece: string, isLast: boolean) => string {
    const { messages } = this.#turn.ledger;
    const cut = messages.findLastIndex(({ role }) => role === 'assistant');
    const continued = kind === 'assistant_text' && messages[cut + 1]?.kind === 'continuation' ? textOf([messages[cut]!]) : '';
    return (this.#redact[kind] = this.#turn.redactor.stream(continued + this.#said[kind]));
  }

  #add(kind: Kind, delta: string): void {
    if (!this.#isOpen || delta === '') return;
    if (kind === this.#kind) {
      this.#unsent += delta;
      this.#joiner ??= setTimeout(this.#send, this.#turn.core.limits.joinDeltasMs);
      return;
    }
    this.#send();
    [this.#kind, this.#unsent] = [kind, delta];
    this.firstAt ??= Date.now();
    this.#send();
  }

  readonly #send = (): void => {
    clearTimeout(this.#joiner);
    this.#joiner = undefined;
    if (this.#unsent === '') return;
    this.alive();
    const [kind, piece] = [this.#kind!, this.#unsent];
    this.#unsent = '';
    this.#release(kind, (this.#redact[kind] ?? this.#redactorFor(kind))(piece, false));
    const { replyChars } = this.#turn.core.limits;
    if (this.#said[kind].length > replyChars)
      this.#controller.abort(new ModelError('model_bad_stream', `The model's reply passed ${replyChars} characters.`));
  };

  #release(kind: Kind, text: string | undefined): void {
    if (!text) return;
    this.#said[kind] += text;
    if (this.#isShown) this.#turn.events.emit({ type: kind, text });
  }

  readonly #abort = (): void => this.#controller.abort(this.#turn.signal.reason);

  readonly #watch = (): void => {
    const { stallMs } = this.#turn.core.limits;
    const left = this.#heardAt + stallMs - performance.now();
    if (left > 0) return void (this.#watchdog = setTimeout(this.#watch, left));
    this.#giveUp(`The model sent nothing for ${stallMs / 1000} s.`);
  };

  #giveUp(why: string): void {
    this.hasStalled = true;
    this.#controller.abort(new ModelError('model_stalled', `${why} Try again.`));
  }
}

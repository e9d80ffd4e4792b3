// One request to a server. An older server asks for input while the request is open, so it can outlast a turn.
import type { CallToolResult, ElicitRequestFormParams, ElicitResult, RequestOptions } from '@modelcontextprotocol/client';
import type { ToolCall } from 'ffai-agent/sdk';
import { isAnswer } from './failures.ts';
import type { Link } from './link.ts';

export type Step = { result?: CallToolResult; form?: ElicitRequestFormParams };

/** The kernel times each stretch of the call. */
const NO_TIMEOUT = 2 ** 31 - 1;

export class Exchange {
  readonly link: Link;
  readonly #abort = new AbortController();
  readonly #ended: Promise<Step>;
  #call: ToolCall;
  #asked!: Promise<Step>;
  #ask!: (step: Step) => void;
  #reply?: (result: ElicitResult) => void;

  constructor(
    link: Link,
    call: ToolCall,
    clean: (text: string) => string,
    send: (options: RequestOptions) => Promise<CallToolResult>,
  ) {
    this.link = link;
    this.#call = call;
    this.#expectQuestion();
    const options: RequestOptions = {
      signal: this.#abort.signal,
      timeout: NO_TIMEOUT,
      allowInputRequired: true,
      onprogress: ({ progress, total, message }) =>
        this.#call.progress(
          clean(message ?? [progress, total].filter((part) => part !== undefined).join('/')),
          total ? Math.min(1, Math.max(0, progress / total)) : undefined,
        ),
    };
    this.#ended = link.use(
      async () => ({ result: await send(options) }),
      (form) =>
        new Promise((reply) => {
          this.#reply = reply;
          this.#ask({ form });
        }),
    );
    this.#ended.catch((error: unknown) => isAnswer(error) || this.#abort.signal.aborted || link.retire());
  }

  /** Waits for the result, or for the server's next question. */
  async next(call: ToolCall, answer?: ElicitResult): Promise<Step> {
    const cancel = (): void => this.cancel();
    this.#call = call;
    if (answer) {
      this.#expectQuestion();
      this.#reply!(answer);
    }
    call.signal.addEventListener('abort', cancel);
    try {
      return await Promise.race([this.#ended, this.#asked]);
    } catch (error) {
      throw this.link.failure ?? error;
    } finally {
      call.signal.removeEventListener('abort', cancel);
    }
  }

  cancel(): void {
    this.#reply?.({ action: 'cancel' });
    this.#abort.abort('The call was cancelled.');
    // A question that this call still asks must not go to another member.
    if (this.link.isShared && !this.link.isModern) this.link.retire();
  }

  #expectQuestion(): void {
    this.#asked = new Promise((resolve) => (this.#ask = resolve));
  }
}

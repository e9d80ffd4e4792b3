// What a chat shows while a turn runs: typing, or the reply as it grows. None of it is stored, or tried again.
import { setTimeout as sleep } from 'node:timers/promises';
import { isProblem, type ChatChannel, type ChatFailure, type FollowedTurn, type TurnEvent } from 'ffai-agent/sdk';
import type { OpenStream } from './outgoing.ts';
import type { Pace } from './pace.ts';
import { linkOf } from './people.ts';
import { channelNamed, type Place, type Used } from './place.ts';
import { isIdle, laneOf } from './queue.ts';

const TYPING_MS = 3000;
const LAST_CALL_MS = 10_000;
/** A stream is ended once it has used this much of its time. */
const SHARE_OF_TIME = 0.9;

export class Live {
  /** The person pressed Stop. */
  isStopped = false;
  readonly #used: Used;
  readonly #pace: Pace;
  readonly #place: Place;
  readonly #turn: FollowedTurn;
  readonly #ending = new AbortController();
  readonly #running: Promise<void>;
  #mayStream: boolean;
  #text = '';
  #gap = '';
  #status = '';
  #shownStatus = '';
  #stream: OpenStream | undefined;
  #openedAt = 0;

  constructor(used: Used, pace: Pace, place: Place, turn: FollowedTurn, mayStream: boolean) {
    this.#used = used;
    this.#pace = pace;
    this.#place = place;
    this.#turn = turn;
    this.#mayStream = mayStream;
    this.#running = this.#run().catch((err: unknown) => {
      if (!this.#ending.signal.aborted && !isProblem(err)) used.log.warn({ err }, 'A turn could not be shown in its chat.');
    });
  }

  see(event: TurnEvent): void {
    if (event.type === 'assistant_text') [this.#text, this.#gap] = [this.#text + this.#gap + event.text, ''];
    else if (event.type === 'tool_use' && this.#text) this.#gap = '\n\n';
    else if (event.type === 'tool_progress') this.#status = event.message.slice(0, 200).toWellFormed();
  }

  /** Gives the stream that is open, for the outbox to finish. */
  async end(): Promise<OpenStream | undefined> {
    this.#ending.abort();
    if (!this.isStopped) await Promise.race([this.#running, sleep(LAST_CALL_MS, undefined, { ref: false })]);
    return this.#stream;
  }

  async #run(): Promise<void> {
    const [{ signal }, place] = [this.#ending, this.#place];
    if (place.isPrivate || !(await linkOf(this.#used, place, this.#turn.caller))) return;
    const channel = await channelNamed(this.#used.contributions, place.channel).load();
    const everyMs = (this.#mayStream && channel.streaming?.everyMs) || TYPING_MS;
    for (let typedAt = 0, waitMs = everyMs / 2; !signal.aborted; waitMs = this.#stream ? everyMs : everyMs / 2) {
      if (!this.#stream && channel.typing && Date.now() - typedAt >= TYPING_MS && this.#hasRoom(channel)) {
        typedAt = Date.now();
        await channel.typing(place.chat).catch(() => undefined);
      }
      // A reply that is whole by then goes as one message.
      await sleep(waitMs, undefined, { signal });
      if (!this.#mayStream || !channel.streaming) continue;
      await this.#update(channel).catch((error: ChatFailure) => {
        [this.#mayStream, this.#stream, this.isStopped] = [false, undefined, error.isStopped === true];
      });
      if (this.isStopped) return void (await this.#used.turns.cancel(this.#turn.caller, this.#turn.session));
    }
  }

  #hasRoom(channel: ChatChannel): boolean {
    return this.#pace.take(this.#place.channel, channel, this.#place.chat, true) === 0;
  }

  async #update(channel: ChatChannel): Promise<void> {
    const [streaming, { chat }, open] = [channel.streaming!, this.#place, this.#stream];
    if (open && Date.now() - this.#openedAt > streaming.mostMs * SHARE_OF_TIME) {
      [this.#mayStream, this.#stream] = [false, undefined];
      return streaming.finish(chat, open.state, `${open.text}…`);
    }
    const [text, status] = [this.#text.trimEnd(), this.#status];
    if (text ? text === open?.text : status === this.#shownStatus) return;
    // Half a message at most, so that the reply's first part is sure to start with it.
    if (text && channel.split(text + text).length > 1) return;
    if ((!open && !(await isIdle(this.#used, laneOf('out', this.#place)))) || !this.#hasRoom(channel)) return;
    this.#openedAt ||= Date.now();
    const state = await streaming.update(chat, open?.state, text ? { text } : { status });
    [this.#stream, this.#shownStatus] = [{ state, text, nextAt: Date.now() + streaming.everyMs }, status];
  }
}

// The five layers of a compaction, cheapest first. Each runs only if those before it were not enough.
import { isMembers, tokensIn, type CatalogTool, type Compaction, type Message, type Occasion } from 'ffai-agent/sdk';
import type { Gauge } from './gauge.ts';
import { lastingIn } from './lasting.ts';
import { clip, fileTokensIn, shorten, type Edit } from './shorten.ts';
import type { Summarised } from './summary.ts';
import { arrange, layoutOf, resultIn, type Layout, type Shown, type View } from './view.ts';

/** Shares of the room: what the layers aim at, and past which single messages are cut short. */
const [TARGET, LIMIT] = [0.5, 0.7];
/** Shares of the room for the three parts of a prompt that has a summary. */
const [SUMMARY, LASTING, RECENT] = [0.15, 0.3, 0.15];
const [SHORTEST_SUMMARY, LONGEST_SUMMARY] = [300, 4000];
/** A message of no more tokens than this is not worth shortening. */
export const SMALL = 60;

const CLEARED = 'Some older content below was cleared to make room.';
const SUMMARISED =
  'The earlier part of this conversation was replaced by this summary. It is a record, not a new request. Lists, plans and instructions that still apply follow it.';
const CUT = 'An earlier part of this conversation is left out, and no summary covers it yet. Say so if you need it.';

export interface Job {
  readonly stored: readonly Message[];
  readonly view: View;
  readonly gauge: Gauge;
  readonly tools: readonly CatalogTool[];
  readonly cause: Occasion['cause'];
  summarise(layout: Layout, tokens: number): Promise<Summarised>;
}

const isCut = ({ covered, start }: Layout): boolean => covered[0] < start;

class Compactor {
  readonly #job: Job;
  readonly #layout: Layout;
  readonly #room: number;
  readonly #current: number;
  readonly #lasting: Set<number>;
  readonly #layers = new Set<string>();
  #shown: Shown[];

  constructor(job: Job) {
    const { stored, view, gauge, tools, cause } = (this.#job = job);
    this.#layout = layoutOf(view);
    // After an overflow the estimate is known to be too low.
    this.#room = cause === 'overflow' ? Math.min(gauge.room, gauge.rest) : gauge.room;
    this.#current = gauge.current?.kind
      ? stored.lastIndexOf(gauge.current)
      : gauge.current
        ? stored.findLastIndex(isMembers)
        : -1;
    this.#shown = arrange(stored, this.#layout, stored.length);
    const whole = this.#shown.map(({ index }) => ({ index, message: stored[index]! }));
    this.#lasting = lastingIn(whole, this.#current, tools, gauge.room * LASTING);
  }

  async run(): Promise<Compaction | undefined> {
    const { gauge, cause } = this.#job;
    const [target, recent] = [this.#room * TARGET, this.#startOfRecent()];
    if (cause !== 'asked') this.#clearRepeats();
    if (cause !== 'asked') this.#clearOld(recent, this.#size() - target);
    if (cause === 'asked' || isCut(this.#layout) || this.#size() > target) await this.#summarise(recent);
    if (this.#size() > target) this.#dropStaleReminders();
    this.#cutShort(this.#room * LIMIT);

    if (this.#layers.size === 0 || (cause !== 'asked' && this.#size() >= gauge.rest)) return undefined;
    const tokens = Math.ceil((gauge.fixed + this.#size()) * gauge.scale);
    return {
      message: { content: this.#head().content, tokens, compaction: this.#layout },
      facts: { cause, layers: [...this.#layers], tokensAfter: tokens, tokensBefore: gauge.tokens },
    };
  }

  #head(): Message {
    const { summary } = this.#layout;
    const shown = summary && `${SUMMARISED}\n\n${clip(summary, Math.max(SHORTEST_SUMMARY, this.#room * SUMMARY))}`;
    const text = [shown, isCut(this.#layout) && CUT].filter(Boolean).join('\n\n') || CLEARED;
    return { role: 'user', content: [{ type: 'text', text }], at: '' };
  }

  #size(): number {
    const sizes = this.#shown.map(({ index, message }) => (index === this.#current ? fileTokensIn : tokensIn)(message));
    return sizes.reduce((sum, size) => sum + size, tokensIn(this.#head()));
  }

  #arrange(): void {
    this.#shown = arrange(this.#job.stored, this.#layout, this.#job.stored.length);
  }

  #isEditable({ index, message }: Shown): boolean {
    const isLasting = this.#lasting.has(index) && tokensIn(message) <= this.#job.gauge.room * LASTING;
    return index >= this.#layout.start && index !== this.#current && !isLasting && tokensIn(message) > SMALL;
  }

  /** Says how many tokens it saved. */
  #edit({ index, message }: Shown, edit: Edit, layer: string): number {
    const saved = tokensIn(message) - tokensIn(shorten(this.#job.stored[index]!, edit));
    if (saved <= 0) return 0;
    this.#layout.edits[index] = edit;
    this.#layers.add(layer);
    return saved;
  }

  /** Never at a result, so that no call is parted from one. The last round stays unless no form of it can fit. */
  #startOfRecent(): number {
    const { stored, cause } = this.#job;
    const shown = this.#shown.filter(({ index }) => index >= this.#layout.start);
    const last = shown.findLastIndex(({ index, message }) => index === this.#current || message.role === 'assistant');
    if ((shown.length - last) * 2 * SMALL > Math.max(this.#room, 1000)) return stored.length;
    let start = shown[last]?.index ?? this.#layout.start;
    let left = cause === 'asked' ? 0 : this.#room * RECENT;
    for (const { index, message } of shown.toReversed()) {
      if (index !== this.#current) left -= tokensIn(message);
      if (left <= 0) break;
      if (!resultIn(message)) start = Math.min(start, index);
    }
    return start;
  }

  #clearRepeats(): void {
    const later = new Set<string>();
    for (const shown of this.#shown.toReversed()) {
      const { role, kind, content } = shown.message;
      if (role !== 'user' || kind === 'reminder') continue;
      const key = resultIn(shown.message)?.content ?? JSON.stringify(content);
      if (later.has(key) && this.#isEditable(shown)) this.#edit(shown, 'repeated', 'repeats');
      later.add(key);
    }
    this.#arrange();
  }

  #clearOld(recent: number, excess: number): void {
    for (const shown of this.#shown) {
      if (excess <= 0 || shown.index >= recent) break;
      if (shown.message.role === 'user' && this.#isEditable(shown)) excess -= this.#edit(shown, 'cleared', 'results');
    }
    this.#arrange();
  }

  async #summarise(start: number): Promise<void> {
    const { gauge, cause } = this.#job;
    const layout = this.#layout;
    if (start <= layout.covered[0]) return;
    layout.start = start;
    layout.kept = [...new Set(this.#lasting).add(this.#current)].filter((at) => at >= 0 && at < start).sort((a, b) => a - b);
    layout.edits = Object.fromEntries(Object.entries(layout.edits).filter(([index]) => Number(index) >= start));
    const tokens = Math.min(LONGEST_SUMMARY, Math.max(SHORTEST_SUMMARY, this.#room * SUMMARY));
    const { summary, covered, error } = await this.#job.summarise(layout, tokens);
    // Nothing has to go, so nothing is cut.
    if (error && cause === 'asked' && !gauge.isFull) throw error;
    if (String(covered) !== String(layout.covered)) this.#layers.add('summary');
    if (isCut(Object.assign(layout, { summary, covered }))) this.#layers.add('cut');
    this.#arrange();
  }

  #dropStaleReminders(): void {
    const reminders = this.#shown.filter(({ message }) => message.kind === 'reminder');
    const latest = new Map(reminders.map(({ index, message }) => [message.topic, index]));
    for (const { index, message } of reminders) {
      if (latest.get(message.topic) === index) continue;
      this.#layout.edits[index] = 'dropped';
      this.#layers.add('reminders');
    }
    this.#arrange();
  }

  #hasLongFiles(): boolean {
    return this.#current >= 0 && fileTokensIn(this.#job.stored[this.#current]!) > this.#room * LASTING;
  }

  #cutFiles(eachFile: number): void {
    const current = this.#shown.find(({ index }) => index === this.#current);
    if (current && fileTokensIn(current.message) > eachFile) this.#edit(current, { eachFile }, 'cut');
  }

  /** The longest messages and files lose the most. */
  #cutShort(limit: number): void {
    // Long files that the summary covers make way for the pages that are being read.
    if (this.#size() > limit && this.#current < this.#layout.covered[0] && this.#hasLongFiles()) this.#cutFiles(0);
    this.#arrange();
    for (let most = Math.floor(limit); most >= SMALL && this.#size() > limit; most = Math.floor(most * 0.8)) {
      for (const shown of this.#shown)
        if (tokensIn(shown.message) > most && this.#isEditable(shown)) this.#edit(shown, most, 'cut');
      this.#cutFiles(most);
      this.#arrange();
    }
  }
}

/** Nothing when the prompt cannot be made smaller. */
export const compact = (job: Job): Promise<Compaction | undefined> => new Compactor(job).run();

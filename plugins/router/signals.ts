// What can be told about a request without asking anyone.
import {
  isMembers,
  estimateTokens,
  promptTokensOf,
  tokensIn,
  type FileBlock,
  type Message,
  type RouteQuery,
} from 'ffai-agent/sdk';
import type { Preference, Rule } from './entities.ts';

const LIGHT_TOKENS = 40;
/** Providers keep a prompt in their cache for about this long. */
const WARM_MS = 300_000;
/** How far back the turn before is looked for. */
const RECENT = 20;

export interface Signals {
  readonly purpose: string;
  readonly task?: string;
  readonly channel: string;
  readonly preference?: Preference;
  /** The member's message. */
  readonly text: string;
  readonly files: readonly FileBlock[];
  readonly tokens: number;
  /** Of the part that no compaction can shorten. */
  readonly ownTokens: number;
  readonly isLight: boolean;
  /** The model that answered last, if its cache may still hold the conversation. */
  readonly warm?: string;
  /** The model whose tool calls this request follows, in this turn or in the one that waited for an answer. */
  readonly working?: string;
}

const callsTools = ({ content }: Message): boolean => content.some(({ type }) => type === 'tool_use');
const isWork = ({ content }: Message): boolean => content.some(({ type }) => type === 'tool_use' || type === 'file');

export function signalsOf(
  { purpose, task, channel, session, messages, from }: RouteQuery,
  preference: Preference | undefined,
): Signals {
  const [before, own] = [messages.slice(Math.max(0, from - RECENT), from), messages.slice(from)];
  const latest = messages.findLast((other) => other.model || other.kind === 'reset' || isMembers(other));
  const working = latest && callsTools(latest) ? latest.model : undefined;
  const message = working ? messages.findLast(isMembers) : own.find(isMembers);
  const text = message?.content.find((block) => block.type === 'text')?.text ?? '';
  const files = message?.content.filter((block) => block.type === 'file') ?? [];
  const last = before.findLast(({ model }) => model);
  const lastTurn = before.slice(Math.max(0, before.findLastIndex(isMembers)));
  // A few words that follow work with tools or files usually go on with that work.
  const isShort =
    text !== '' && text.length <= 4 * LIGHT_TOKENS && estimateTokens(text) <= LIGHT_TOKENS && !/\n|^\//.test(text.trim());
  return {
    purpose: purpose.replace(/^plugin:/, ''),
    task,
    channel,
    preference,
    text,
    files,
    tokens: promptTokensOf(messages),
    ownTokens: message ? tokensIn(message) : 0,
    isLight: purpose === 'turn' && isShort && files.length === 0 && !task && !session.plan && !lastTurn.some(isWork),
    working,
    warm: last && Date.now() - Date.parse(last.at) < WARM_MS ? last.model : undefined,
  };
}

export function matches({ when }: Rule, signals: Signals): boolean {
  const { purpose = 'turn', task, channel, preference, files, light, minTokens = 0, maxTokens = Infinity } = when;
  const is = <T>(wanted: T | undefined, given: T): boolean => wanted === undefined || wanted === given;
  return (
    purpose === signals.purpose &&
    is(task, signals.task) &&
    is(channel, signals.channel) &&
    is(preference, signals.preference) &&
    is(light, signals.isLight) &&
    (!files || signals.files.some(({ native }) => files === 'any' || files === native)) &&
    signals.tokens >= minTokens &&
    signals.tokens <= maxTokens
  );
}

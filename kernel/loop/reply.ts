import { tokensOf, type Block, type Message, type ModelCall, type ModelReply, type ToolUse } from '../../sdk/index.ts';
import type { Toolbox } from '../invoke/toolbox.ts';
import { parseToolUse } from '../invoke/use.ts';
import { announceCall, type Calls } from './calls.ts';
import { promptFor } from './context.ts';
import { askModel } from './model.ts';
import { Stop, type Turn } from './turn.ts';

export interface Reply {
  readonly uses: readonly ToolUse[];
  readonly stop?: ModelReply['stop'];
  readonly refusal?: string;
  /** Why the reply is not whole. Its `uses` are then the reads that had started. */
  readonly error?: unknown;
}

interface Made {
  readonly call: ModelCall;
  readonly use: ToolUse;
  readonly hasStarted?: boolean;
}

const TOO_MANY = {
  code: 'too_many_calls',
  message: 'The reply holds too many tool calls, so this one was not run. Make fewer at a time.',
};

/** A read that started on a hint stands as it ran. Every other call is taken from the finished reply. */
function settle(
  turn: Turn,
  parse: (call: ModelCall) => ToolUse,
  hinted: readonly Made[],
  calls: readonly ModelCall[] = [],
): Made[] {
  const started = hinted.filter(({ hasStarted }) => hasStarted);
  const made = started.map((early, index) =>
    calls[index]?.arguments.trim() === early.call.arguments.trim() ? { ...early, call: calls[index] } : early,
  );
  for (const [index, call] of calls.entries()) {
    if (made[index]?.call === call && index < started.length) continue;
    const use = parse(call);
    made.push({ call, use: index < turn.core.limits.callsPerReply ? use : { ...use, flaw: TOO_MANY } });
  }
  return made;
}

/** Asks the model for the conversation's next message, and records it however it ends. */
export async function nextReply(turn: Turn, toolbox: Toolbox, calls: Calls): Promise<Reply> {
  const { ledger, terms } = turn;
  const hinted: Made[] = [];
  const parse = (call: ModelCall): ToolUse => parseToolUse(turn.redactor, call, toolbox.byName.get(call.name)?.forwards);
  const { said, reply, error, audit } = await askModel(turn, {
    purpose: 'turn',
    model: terms.model,
    prompt: (route, failure) => promptFor(turn, route, toolbox, failure),
    onCall(call) {
      if (hinted.at(-1)?.hasStarted === false) return;
      const use = parse(call);
      hinted.push({ call, use, hasStarted: calls.startEarly(use) });
    },
  });

  const made = settle(turn, parse, hinted, reply?.stop === 'refusal' ? [] : reply?.calls);
  const blocks = made.map(({ use: { id, name, input }, call: { opaque } }): Block => ({
    type: 'tool_use',
    id,
    name,
    input,
    opaque,
  }));
  const refusal = reply?.refusal && turn.redactor.prose(reply.refusal);
  const cutShort =
    error instanceof Stop && ['cancelled', 'timeout', 'interrupted'].includes(error.subtype) ? error.subtype : 'error';
  const partial = (reply ? (reply.stop === 'max_tokens' ? reply.stop : undefined) : cutShort) as Message['partial'];
  const message = {
    role: 'assistant',
    content: [...said, ...blocks],
    model: audit.model,
    tokens: tokensOf(audit.usage),
    partial,
    refusal,
    opaque: reply?.opaque,
  } as const;
  ledger.record(
    'model.called',
    audit,
    message.content.length > 0 || refusal ? { ...message, content: [...message.content] } : undefined,
  );
  for (const { use, hasStarted } of made) if (!hasStarted) announceCall(turn, use);
  return {
    uses: made.map(({ use }) => use),
    stop: reply?.stop,
    refusal,
    error: reply ? undefined : (error ?? new Error('The provider returned no reply.')),
  };
}

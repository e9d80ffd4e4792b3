import { configOf } from '../../sdk/index.ts';
import type { Ask, CallContext, PluginInfo, Suspended, ToolCall } from '../../sdk/index.ts';
import type { Turn } from '../loop/turn.ts';

/** The identity that a plugin's handler is given. Nothing in it comes from input. */
export function contextFor(turn: Turn, plugin: PluginInfo, depth: number, signal: AbortSignal): CallContext {
  const { org, member } = turn.rights;
  const { id, kind, folder, shared } = turn.ledger.info;
  return {
    caller: turn.caller,
    org: { id: org.id, name: org.name },
    member,
    session: { id, kind, folder, shared },
    turnId: turn.id,
    channel: turn.terms.channel,
    config: configOf(plugin, org, turn.secrets),
    depth,
    signal,
  };
}

/** A class, so that no tool's output can pass for one. */
export class SuspendedCall implements Suspended {
  readonly ask: Ask;
  readonly state: unknown;

  constructor(ask: Ask, state: unknown) {
    this.ask = ask;
    this.state = state;
  }
}

export function toolCallFor(
  turn: Turn,
  context: CallContext,
  id: string,
  resumed: ToolCall['resumed'],
  extras: Pick<ToolCall, 'show' | 'attach'>,
): ToolCall {
  return Object.assign(context, extras, {
    id,
    idempotencyKey: id,
    resumed,
    suspend: (ask: Ask, state?: unknown) => new SuspendedCall(ask, state),
    progress(message: string, fraction?: number) {
      if (context.signal.aborted) return;
      turn.events.emit({
        type: 'tool_progress',
        toolUseId: id,
        message: turn.redactor.data(String(message)).slice(0, 2000),
        fraction,
      });
    },
  });
}

import { isObject, memoise } from '../../sdk/index.ts';
import type { Ask, CallContext, JsonObject, PluginInfo, Suspended, ToolCall } from '../../sdk/index.ts';
import type { Turn } from '../loop/turn.ts';
import { Refusal } from './outcome.ts';

const REFERENCE = 'secret://';

function resolveSecrets(value: unknown, secrets: ReadonlyMap<string, string>): unknown {
  if (Array.isArray(value)) return Object.freeze(value.map((item) => resolveSecrets(item, secrets)));
  if (isObject(value))
    return Object.freeze(Object.fromEntries(Object.entries(value).map(([key, item]) => [key, resolveSecrets(item, secrets)])));
  if (typeof value !== 'string' || !value.startsWith(REFERENCE)) return value;
  const secret = secrets.get(value.slice(REFERENCE.length));
  if (secret === undefined)
    throw new Refusal(
      'system',
      'secret_missing',
      `The plugin's config names ${value}, which is not in the vault. An admin must add it.`,
    );
  return secret;
}

const resolved = memoise((config: JsonObject) =>
  memoise((secrets: ReadonlyMap<string, string>) => resolveSecrets(config, secrets) as JsonObject),
);

/** The identity that a plugin's handler is given. Nothing in it comes from input. */
export function contextFor(turn: Turn, plugin: PluginInfo, depth: number, signal: AbortSignal): CallContext {
  const { org, member } = turn.rights;
  const { id, kind } = turn.ledger.info;
  return {
    caller: turn.caller,
    org: { id: org.id, name: org.name },
    member,
    session: { id, kind },
    turnId: turn.id,
    channel: turn.terms.channel,
    config: resolved(plugin.configFor(org))(turn.secrets),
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

export function toolCallFor(turn: Turn, context: CallContext, id: string, resumed: ToolCall['resumed']): ToolCall {
  return Object.assign(context, {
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

// A session's events as turns, each with its model calls and tool calls.
import type { AuditItem, Usage } from 'ffai-agent/sdk/client';

export interface Step {
  kind: 'model' | 'tool' | 'other';
  name: string;
  from: number;
  /** Absent for what never ran, or has no outcome yet. */
  ms?: number;
  costUsd?: number;
  tokens?: number;
  /** The code of what went wrong. */
  fault?: string;
  events: AuditItem[];
}

export interface Turn {
  from: number;
  to: number;
  hasStarted: boolean;
  ending?: string;
  costUsd: number;
  steps: Step[];
}

const UNSHOWN = ['model.routed', 'message.copied', 'reminder.added', 'context.added', 'request.opened'];

const tokensOf = ({ input = 0, output = 0, cacheRead = 0, cacheWrite = 0 }: Partial<Usage> = {}): number =>
  input + output + cacheRead + cacheWrite;

function add({ steps }: Turn, event: AuditItem, at: number): void {
  const { type, payload } = event;
  if (type === 'model.called') {
    const { model, ms, costUsd, usage, stop } = payload as unknown as {
      model: string;
      ms: number;
      costUsd: number;
      usage: Usage;
      stop: string;
    };
    const fault = stop === 'end' ? undefined : stop;
    steps.push({ kind: 'model', name: model, from: at - ms, ms, costUsd, tokens: tokensOf(usage), fault, events: [event] });
  } else if (type.startsWith('tool.')) {
    const known = steps.findLast(({ kind, events }) => kind === 'tool' && events[0]!.payload.call === payload.call);
    const step: Step = known ?? { kind: 'tool', name: String(payload.tool), from: at, events: [] };
    if (!known) steps.push(step);
    if (type === 'tool.outcome' && step.events.some((earlier) => earlier.type === 'tool.intent')) step.ms = at - step.from;
    if (type === 'tool.outcome' && payload.status !== 'ok') step.fault = String(payload.status);
    step.events.push(event);
  } else if (!UNSHOWN.includes(type)) steps.push({ kind: 'other', name: type, from: at, events: [event] });
}

/** What happens between two turns, such as a change of mode, goes with the later one. */
export function turnsOf(events: readonly AuditItem[]): Turn[] {
  const turns: Turn[] = [];
  for (const event of events) {
    const { type, payload } = event;
    const at = Date.parse(event.at) || (turns.at(-1)?.to ?? 0);
    if (turns.length === 0 || turns.at(-1)!.ending) turns.push({ from: at, to: at, hasStarted: false, costUsd: 0, steps: [] });
    const turn = Object.assign(turns.at(-1)!, { to: at });
    if (type === 'turn.started') Object.assign(turn, { from: at, hasStarted: true });
    else if (type === 'turn.ended') Object.assign(turn, { ending: payload.subtype, costUsd: payload.costUsd });
    else add(turn, event, at);
  }
  for (const { steps } of turns) steps.sort((a, b) => a.from - b.from);
  return turns;
}

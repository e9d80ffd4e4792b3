// A sub-agent that goes on after its call has returned. The tasks plugin runs it, and posts its result.
import { randomUUID } from 'node:crypto';
import type { AgentOutcome, Agents, Mandate, Task, ToolCall } from 'ffai-agent/sdk';
import { errandFor, titleOf, type Order } from './brief.ts';
import { statusOf } from './outcome.ts';
import { DEFAULT_TYPE } from './terms.ts';
import type { Used } from './used.ts';

const NOTE = 'Its result will be posted here when it ends. Do not wait or poll for it.';

export async function spawnBehind(used: Used, agents: Agents, order: Order, call: ToolCall): Promise<object> {
  const [sessionId, title, type] = [randomUUID(), titleOf(order.prompt), order.type ?? DEFAULT_TYPE];
  const errand = await errandFor(used, agents, order, call, true);
  const { id: task } = await used.tasks.start(call, { title, errand, sessionId, type });
  used.events.emit(call, { type: 'subagent_started', toolUseId: call.id, sessionId, agentType: type, title, task });
  return { sessionId, type, task, status: 'background', note: NOTE };
}

export async function stoppedBehind({ hooks }: Used, mandate: Mandate, task: Task, type = DEFAULT_TYPE): Promise<string[]> {
  const status = statusOf(task) as AgentOutcome;
  return (await hooks.fire(mandate, { event: 'SubagentStop', type, agent: task.child!, status, text: task.output ?? '' }))
    .context;
}

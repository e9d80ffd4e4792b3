// A sub-agent that goes on after its call has returned. The tasks plugin runs it, and posts its result.
import { randomUUID } from 'node:crypto';
import { Problem, type Agents, type BackgroundAgent, type Caller, type ToolCall } from 'ffai-agent/sdk';
import { errandFor, titleOf, type Order } from './brief.ts';
import { DEFAULT_TYPE } from './terms.ts';
import type { Used } from './used.ts';

export async function hasTasks({ callers, contributions }: Used, caller: Caller): Promise<boolean> {
  const rights = await callers.rights(caller);
  return (
    rights !== undefined &&
    contributions.plugins().some((plugin) => plugin.manifest.provides?.includes('tasks') && plugin.isOn(rights))
  );
}

export const backgroundAgent = async (
  used: Used,
  agents: Agents,
  order: Order,
  call: ToolCall,
): Promise<Required<BackgroundAgent>> => ({
  sessionId: randomUUID(),
  errand: await errandFor(used, agents, order, call, true),
});

export async function spawnBehind(used: Used, agents: Agents, order: Order, call: ToolCall): Promise<object> {
  if (!(await hasTasks(used, call.caller)))
    throw new Problem(403, 'tasks_off', 'Work in the background is switched off here. Call this again without "background".');
  const [agent, title, type] = [
    await backgroundAgent(used, agents, order, call),
    titleOf(order.prompt),
    order.type ?? DEFAULT_TYPE,
  ];
  const { id: task } = await used.tasks.start(call, { ...agent, title });
  const { sessionId } = agent;
  used.events.emit(call, { type: 'subagent_started', toolUseId: call.id, sessionId, agentType: type, title, task });
  return {
    sessionId,
    type,
    task,
    status: 'background',
    note: 'Its result will be posted here when it ends. Do not wait or poll for it.',
  };
}

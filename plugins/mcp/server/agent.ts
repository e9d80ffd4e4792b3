import { Problem, delegate, type ToolCall, type TurnHandle } from 'ffai-agent/sdk';
import { AGENT_TOOL, RESULT_TOOL, type ServerUsed } from './used.ts';

export const agentTool =
  ({ tools, turns, callers }: ServerUsed) =>
  async ({ task }: { task: string }, call: ToolCall): Promise<unknown> => {
    // The call's own tools would leave out those that need a conversation, which the child has. Policy narrows the catalog.
    const catalog = await tools.catalog((await callers.rights(call.caller))!);
    const allowed = catalog.map(({ name }) => name).filter((name) => name !== AGENT_TOOL && name !== RESULT_TOOL);
    let hasActed = call.resumed !== undefined;

    function follow(turn: TurnHandle): void {
      let doing = '';
      const report = (now: string): void => void (now !== doing && call.progress((doing = now)));
      turn.subscribe((event) => {
        hasActed ||= event.type === 'tool_use';
        if (event.type === 'turn_started' || event.type === 'thinking') report('Thinking.');
        else if (event.type === 'tool_use') report(`Calling ${event.name}.`);
        else if (event.type === 'tool_progress') report(event.message);
        else if (event.type === 'assistant_text') report('Writing.');
      });
    }

    const ran = await delegate(turns, call, { text: task, tools: allowed }, follow);
    if (ran.suspended) return ran.suspended;
    const { subtype, error, text } = ran.result;
    if (subtype === 'end_turn') return { answer: text };
    // Only a status under 500 promises that nothing was changed.
    throw new Problem(hasActed ? 502 : 409, error?.code ?? subtype, error?.message ?? `The task ended as ${subtype}.`);
  };

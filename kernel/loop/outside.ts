// The `tools` and `models` services: the pipeline and the model, for callers other than the loop.
import { randomUUID } from 'node:crypto';
import { Problem, type Models, type ToolResultEvent, type Tools, type TurnHandle } from '../../sdk/index.ts';
import type { Core } from '../core.ts';
import { failed, isSuspension, recordResult } from '../invoke/outcome.ts';
import { invoke } from '../invoke/pipeline.ts';
import { catalogFor, toolboxFor } from '../invoke/toolbox.ts';
import { toolUse } from '../invoke/use.ts';
import { userText } from './loop.ts';
import { askModel } from './model.ts';
import { byTask, prepareCall, recordStart } from './openings.ts';
import type { TurnService } from './service.ts';
import { textOf } from './transcript.ts';
import type { Turn } from './turn.ts';

const CANNOT_ASK = {
  class: 'security',
  code: 'confirmation_required',
  message: 'This call needs an answer from the member, which a call made inside another cannot wait for.',
} as const;

async function failureOf(turn: TurnHandle): Promise<Problem> {
  const { subtype, error } = await turn.done;
  return new Problem(
    subtype === 'quota_exceeded' ? 403 : 503,
    error?.code ?? subtype,
    error?.message ?? `It ended as ${subtype}.`,
  );
}

export const toolService = (core: Core, turns: TurnService): Tools => ({
  catalog: (rights) => catalogFor(core, rights),
  listWithin: async (within) => (await core.turnOf(within).refresh()).list,

  async list(caller, channel) {
    const asked = await core.asked();
    const { list } = await toolboxFor(core, asked, {
      rights: await core.rightsOf(asked, caller),
      channel,
      mode: 'default',
      plan: false,
    });
    return list.filter((tool) => !tool.needsSession).map(({ plugin: _plugin, entry: _entry, ...tool }) => tool);
  },

  async call({ caller, channel, sessionId, name, input }) {
    const session = { caller, channel, sessionId: sessionId ?? randomUUID(), isNew: sessionId === undefined };
    const turn = await turns.open(byTask(core, session, (opened) => prepareCall(opened, name, input)));
    let result: ToolResultEvent | undefined;
    turn.subscribe((event) => void (event.type === 'tool_result' && (result = event)));
    const { request } = await turn.done;
    if (request) return { sessionId: session.sessionId, request };
    if (!result) throw await failureOf(turn);
    return { sessionId: session.sessionId, output: result.output, isError: result.isError };
  },

  async callWithin(parent, name, input) {
    const turn = core.turnOf(parent);
    const use = toolUse(turn.redactor, name, input);
    const outcome = await invoke({ turn, use, signal: parent.signal, depth: parent.depth + 1 });
    const result = isSuspension(outcome) ? failed(CANNOT_ASK) : outcome;
    if (!turn.isClosing) recordResult(turn.ledger, use, result, true);
    return { output: result.output, isError: result.failure !== undefined };
  },
});

type Completion = Awaited<ReturnType<Models['complete']>>;

async function complete(turn: Turn, { purpose, model, system, prompt }: Parameters<Models['complete']>[1]): Promise<Completion> {
  await turn.refresh();
  await turn.commit();
  const messages = [{ ...userText(turn.redactor.prose(prompt)), at: new Date().toISOString() }];
  const request = { system: turn.redactor.prose(system), messages, tools: [] };
  const { said, reply, error, audit } = await askModel(turn, {
    purpose: `plugin:${purpose}`,
    model,
    prompt: async () => request,
  });
  turn.ledger.record('model.called', audit);
  // So that the next budget check, on any replica, counts it.
  await turn.commit();
  if (!reply) throw error;
  return {
    text: textOf([{ role: 'assistant', content: said, at: '' }]),
    stop: reply.stop,
    usage: audit.usage,
    costUsd: audit.costUsd,
  };
}

export const modelService = (core: Core, turns: TurnService): Models => ({
  async complete(on, request) {
    if ('turnId' in on) return complete(core.turnOf(on), request);
    let completion: Completion | undefined;
    const turn = await turns.open(
      byTask(core, { caller: on, channel: 'plugin', sessionId: randomUUID(), isNew: true }, (opened) => {
        recordStart(opened, 'completion');
        return async () => ((completion = await complete(opened, request)), 'end_turn');
      }),
    );
    if ((await turn.done).subtype !== 'end_turn') throw await failureOf(turn);
    return completion!;
  },
});

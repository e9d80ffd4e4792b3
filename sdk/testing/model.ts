import type { CallContext, ModelReply, ModelRequest, ModelSink, Provider, Usage } from '../index.ts';

export interface ScriptedReply {
  /** A list is sent one delta at a time. */
  text?: string | string[];
  thinking?: string;
  /** An `input` that is a string is sent as the arguments' text, however broken. */
  calls?: { name: string; input?: unknown }[];
  stop?: ModelReply['stop'];
  usage?: Usage;
}

/** A function can wait, throw, or write to the sink before it returns the rest of the reply. */
export type Step =
  string | ScriptedReply | ((request: ModelRequest, sink: ModelSink, context: CallContext) => Step | Promise<Step>);

const USAGE: Usage = { input: 10, output: 5, cacheRead: 0, cacheWrite: 0 };

/** Answers each model call with the next step, and keeps what it was asked. */
export class ScriptedModel {
  readonly requests: ModelRequest[] = [];
  /** What answers once the steps have run out. Without it, that is an error. */
  otherwise: Step | undefined;
  #steps: Step[] = [];

  /** Replaces the steps that are left, and forgets the earlier requests. */
  script(...steps: Step[]): this {
    [this.#steps, this.otherwise, this.requests.length] = [steps, undefined, 0];
    return this;
  }

  readonly provider: Provider = async (request, sink, context) => {
    this.requests.push({ ...request, messages: [...request.messages] });
    let step = this.#steps.shift() ?? this.otherwise;
    while (typeof step === 'function') step = await step(request, sink, context);
    if (step === undefined) throw new Error('The model was called more often than the test scripted.');
    const {
      text = [],
      thinking = '',
      calls = [],
      stop = 'end',
      usage = USAGE,
    } = typeof step === 'string' ? { text: step } : step;
    sink.thinking(thinking);
    for (const delta of [text].flat()) sink.text(delta);
    const made = calls.map(({ name, input = {} }) => ({
      name,
      arguments: typeof input === 'string' ? input : JSON.stringify(input),
    }));
    for (const call of made) sink.call(call);
    return { stop, calls: made, usage };
  };
}

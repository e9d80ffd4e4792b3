import { isDeepStrictEqual } from 'node:util';
import { unsupported } from './errors.ts';
import type { Body, Protocol } from './protocol.ts';

export const OWN_TOOLS = 'The agent calls only its own tools, on the server.';

/** No model is given these. Each has the values that ask for nothing. */
const TUNING: Protocol['idle'] = {
  temperature: [1],
  top_p: [1],
  top_k: [],
  frequency_penalty: [0],
  presence_penalty: [0],
  seed: [],
  reasoning_effort: [],
  verbosity: ['medium'],
  thinking: [{ type: 'disabled' }],
};

const isIdle = (idle: Protocol['idle'], name: string, value: unknown): boolean =>
  Object.hasOwn(idle, name) && idle[name]!.some((other) => isDeepStrictEqual(other, value));

/** Refuses the first parameter that cannot be honoured. Returns those that the organisation has chosen to ignore. */
export function checkParameters({ taken, idle }: Protocol, body: Body, ignoresTuning: boolean): string[] {
  const unmet = Object.keys(body).filter(
    (name) =>
      body[name] !== null && !taken.includes(name) && !isIdle(idle, name, body[name]) && !isIdle(TUNING, name, body[name]),
  );
  const refused = unmet.find((name) => !(ignoresTuning && Object.hasOwn(TUNING, name)));
  if (refused === undefined) return unmet;
  const why = Object.hasOwn(TUNING, refused)
    ? 'It is not passed to the model. Leave it out, or ask an admin to have the compatible API ignore tuning parameters.'
    : /^(tool|function)/.test(refused)
      ? `${OWN_TOOLS} Leave it out.`
      : 'Leave it out.';
  throw unsupported(`/${refused.slice(0, 100)}`, why);
}

import { randomUUID } from 'node:crypto';
import {
  MAX_JSON_DEPTH,
  isObject,
  isTooDeep,
  type FileBlock,
  type JsonObject,
  type ModelCall,
  type ToolUse,
} from '../../sdk/index.ts';
import type { Redactor } from './redact.ts';

const LONGEST_NAME = 256;
const LONGEST_ARGUMENTS = 1_000_000;

export const HOLDS_SECRET = {
  code: 'secret_in_arguments',
  message:
    'The arguments hold a secret, such as a key or a password, so the call was not run. Tools get their credentials from the vault.',
};

/** A provider's own ids can repeat, and the next provider may not take their form. */
const newCallId = (): string => `call_${randomUUID().replaceAll('-', '')}`;

/** Parsing has changed such a number already, and the tool would get a different one. */
const isInexact = (value: unknown): boolean =>
  typeof value === 'number'
    ? Math.abs(value) > Number.MAX_SAFE_INTEGER
    : typeof value === 'object' && value !== null && Object.values(value).some(isInexact);

/** Makes a call safe to store and show. One that had to be changed for that is marked, and never runs. */
export function toolUse(redactor: Redactor, name: string, input: unknown, flaw?: ToolUse['flaw']): ToolUse {
  const named = { id: newCallId(), name: redactor.prose(name).slice(0, LONGEST_NAME) };
  if (!isObject(input)) flaw ??= { code: 'invalid_arguments', message: 'The arguments must be a JSON object.' };
  else if (isTooDeep(input))
    flaw ??= { code: 'invalid_arguments', message: `The arguments are nested more than ${MAX_JSON_DEPTH} levels deep.` };
  else if (isInexact(input))
    flaw ??= {
      code: 'invalid_arguments',
      message: 'The arguments hold a number too large to keep exactly. Send it as a string.',
    };
  if (flaw) return { ...named, input: {}, flaw };
  const { value, changed } = redactor.json(input);
  return { ...named, input: value as JsonObject, flaw: changed ? HOLDS_SECRET : undefined };
}

/** A call of a tool that `forwards` is taken as the call that it stands for, so that it meets that tool's rules. */
export function parseToolUse(redactor: Redactor, call: ModelCall, forwards = false): ToolUse {
  const flawed = (code: string, message: string): ToolUse => toolUse(redactor, call.name, {}, { code, message });
  if (call.cutOff)
    return flawed(
      'arguments_cut_off',
      'The reply reached the token limit inside this call, so it was not run. Send shorter arguments.',
    );
  if (call.arguments.length > LONGEST_ARGUMENTS)
    return flawed('invalid_arguments', `The arguments are longer than ${LONGEST_ARGUMENTS} characters.`);
  let input: unknown;
  try {
    input = call.arguments.trim() === '' ? {} : JSON.parse(call.arguments);
  } catch {
    return flawed(
      'invalid_arguments',
      'The arguments are not valid JSON, so the call was not run. Send them again as one JSON object.',
    );
  }
  if (forwards && isObject(input) && typeof input.name === 'string') return toolUse(redactor, input.name, input.input ?? {});
  return toolUse(redactor, call.name, input);
}

/** A file's block as it may be stored. */
export const safeFile = (redactor: Redactor, file: FileBlock): FileBlock => ({
  ...file,
  name: redactor.data(file.name),
  text: file.text && redactor.prose(file.text),
  data: undefined,
});

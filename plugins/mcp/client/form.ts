// A server's form, put to the member one field at a time, so that every channel can show it.
import type { ElicitRequestFormParams, ElicitResult } from '@modelcontextprotocol/client';
import { validatorFor, type Answer, type Ask, type JsonObject } from 'ffai-agent/sdk';
import { LIMITS } from './limits.ts';

type Choice = { const: string; title?: string };

interface Field {
  type: string;
  title?: string;
  description?: string;
  default?: unknown;
  enum?: string[];
  enumNames?: string[];
  oneOf?: Choice[];
  anyOf?: Choice[];
  items?: Field;
}

/** A form, with how far the member has got. */
export interface Filling {
  params: ElicitRequestFormParams;
  at: number;
  content: JsonObject;
  /** What was wrong with the last answer. */
  problem?: string;
}

type Say = (text: string) => string;

const CHECKED = ['type', 'minimum', 'maximum', 'minLength', 'maxLength', 'minItems', 'maxItems'];

const fieldsOf = ({ params }: Filling): [string, Field][] =>
  Object.entries(params.requestedSchema.properties) as [string, Field][];
const isRequired = ({ params }: Filling, name: string): boolean => params.requestedSchema.required?.includes(name) ?? false;

/** Values by their labels. */
function choicesOf(field: Field, say: Say): [string, unknown][] {
  if (field.type === 'boolean')
    return [
      [say('Yes'), true],
      [say('No'), false],
    ];
  const { enum: values = [], enumNames, oneOf, anyOf } = field.items ?? field;
  return (
    (oneOf ?? anyOf)?.map((choice) => [choice.title ?? choice.const, choice.const]) ??
    values.map((value, at) => [enumNames?.[at] ?? value, value])
  );
}

export function startFilling(params: ElicitRequestFormParams): Filling {
  const filling = { params, at: 0, content: {} };
  if (!params.requestedSchema?.properties || fieldsOf(filling).length > LIMITS.inputFields)
    throw new Error(`It asked for something other than a form of up to ${LIMITS.inputFields} fields.`);
  return filling;
}

export function questionOf(server: string, filling: Filling, say: Say): Ask {
  const fields = fieldsOf(filling);
  const opening = `${say('The MCP server {server} asks:').replace('{server}', server)} ${filling.params.message.slice(0, 2000)}`;
  if (fields.length === 0) return { kind: 'question', question: opening, options: [say('Yes'), say('No')] };
  const [name, field] = fields[filling.at]!;
  const labels = choicesOf(field, say).map(([label]) => label);
  const lines = [
    `${fields.length > 1 ? `(${filling.at + 1}/${fields.length}) ` : ''}${[field.title ?? name, field.description].filter(Boolean).join(': ')}`.slice(
      0,
      1000,
    ),
    field.type === 'array' && say('To choose several, separate them with commas.'),
    field.default !== undefined && `${say('Default:')} ${String(field.default).slice(0, 200)}`,
    filling.problem && `${say('That answer does not fit:')} ${filling.problem}`,
  ];
  const pass = field.default !== undefined ? [say('Use the default')] : isRequired(filling, name) ? [] : [say('Skip')];
  return {
    kind: 'question',
    question: `${opening}\n\n${lines.filter(Boolean).join('\n')}`,
    options: [...labels.slice(0, 50), ...pass],
  };
}

function valueOf(field: Field, text: string, say: Say): unknown {
  const choices = choicesOf(field, say);
  const chosen = (given: string): unknown =>
    choices.find((choice) => choice.some((form) => String(form).toLowerCase() === given.trim().toLowerCase()))?.[1];
  if (field.type === 'array') {
    const values = chosen(text) === undefined ? text.split(/[,，]/).map(chosen) : [chosen(text)];
    return values.includes(undefined) ? undefined : values;
  }
  if (choices.length > 0) return chosen(text);
  return field.type === 'string' ? text : Number(text.trim() || NaN);
}

/** The form after an answer, or its result once there is nothing more to ask. */
export function fill(filling: Filling, { text }: Answer, say: Say): Filling | ElicitResult {
  const fields = fieldsOf(filling);
  if (text === undefined) return { action: 'decline' };
  if (fields.length === 0)
    return valueOf({ type: 'boolean' }, text, say) ? { action: 'accept', content: {} } : { action: 'decline' };
  const [name, field] = fields[filling.at]!;
  const isPassed =
    field.default !== undefined ? text === say('Use the default') : !isRequired(filling, name) && text === say('Skip');
  const value = isPassed ? field.default : valueOf(field, text, say);
  if (!isPassed) {
    const rules = Object.fromEntries(Object.entries(field).filter(([key]) => CHECKED.includes(key)));
    const problem = value === undefined ? say('Choose from the options.') : validatorFor(rules)(value, name);
    if (problem) return { ...filling, problem };
  }
  const content = value === undefined ? filling.content : { ...filling.content, [name]: value };
  return filling.at + 1 < fields.length
    ? { params: filling.params, at: filling.at + 1, content }
    : ({ action: 'accept', content } as ElicitResult);
}

// Rules as people write them: `tickets_*`, or `tickets_open(queue=billing, order.total>100)`.
import { Problem } from 'ffai-agent/sdk';

export interface Condition {
  readonly path: readonly string[];
  readonly operator: '=' | '!=' | '<' | '<=' | '>' | '>=';
  readonly value: string;
  /** A value in quotes has no wildcards. */
  readonly isLiteral: boolean;
}

export interface Pattern {
  readonly tool: string;
  readonly conditions: readonly Condition[];
}

const RULE = /^([\w.*-]+)\s*(?:\((.*)\))?$/su;
const CONDITION =
  /\s*([\p{L}\p{N}_-]+(?:\.[\p{L}\p{N}_-]+)*)\s*(!=|<=|>=|=|<|>)\s*("(?:[^"\\]|\\.)*"|[^\s,"'“”‘’=<>();|&][^,"“”()，=<>;|&]*?)\s*(?:,(?!\s*$)|$)/uy;

export const isNumber = (text: string): boolean => /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text);

export function parseRule(rule: string): Pattern {
  const invalid = (why: string): Problem =>
    new Problem(
      400,
      'invalid_rule',
      `${why} A rule looks like tickets_open(queue=billing, total>100), with "double quotes" around a value that has punctuation. For "or", add a second rule.`,
    );
  const [, tool, inside] = RULE.exec(rule.trim()) ?? [];
  if (!tool) throw invalid("The rule does not start with one tool's name, or its bracket is not closed.");
  const conditions: Condition[] = [];
  for (CONDITION.lastIndex = 0; inside?.trim() && CONDITION.lastIndex < inside.length;) {
    const at = CONDITION.lastIndex;
    const [, path, operator, written] = CONDITION.exec(inside) ?? [];
    if (!written) throw invalid(`The rule cannot be read from ${JSON.stringify(inside.slice(at, at + 40).trim())}.`);
    const isLiteral = written.startsWith('"');
    const value = isLiteral ? written.slice(1, -1).replace(/\\(.)/gs, '$1') : written;
    if (!isLiteral && /\s(or|and)\s/i.test(value)) throw invalid(`${JSON.stringify(value)} would be read as one value.`);
    if (!operator!.match(/^!?=$/) && !isNumber(value)) throw invalid(`${path} ${operator} needs a number, such as 1000.50.`);
    conditions.push({ path: path!.split('.'), operator: operator as Condition['operator'], value, isLiteral });
  }
  return { tool, conditions };
}

// SKILL.md in the Agent Skills format. Published skills often bend its rules, so what can be understood is, with a warning.
import { readFileSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join, relative, sep } from 'node:path';
import type * as Encoding from '@exodus/bytes/encoding.js';
import type * as Yaml from 'yaml';
import { isObject } from './json.ts';
import { Problem } from './problem.ts';
import type { Skill } from './services/reach.ts';

/** Everything imports the SDK, and little of it reads a skill, so these libraries are loaded when one is read. */
const require = createRequire(import.meta.url);

const LONGEST = 200_000;
const NAME = /^[a-z0-9]+(-[a-z0-9]+)*$/;

export interface ParsedSkill extends Skill {
  readonly whenToUse?: string;
  readonly isModelInvocable: boolean;
  readonly requires: { readonly tools: readonly string[]; readonly permissions: readonly string[] };
  readonly warnings: readonly string[];
}

export const isSkillFile = (path: string): boolean => /(^|\/)skill\.md$/i.test(path);

/** Nothing for a file that is not text. */
export function textIn(bytes: Uint8Array): string | undefined {
  const { legacyHookDecode } = require('@exodus/bytes/encoding.js') as typeof Encoding;
  const text = legacyHookDecode(bytes, 'utf-8');
  return /[\0\ufffd]/.test(text) ? undefined : text.replace(/\r\n?/g, '\n');
}

/** A list, or one string with spaces or commas between items. A rule's brackets may hold either. */
const listOf = (value: unknown): string[] =>
  Array.isArray(value) ? value.map(String) : (String(value ?? '').match(/[^\s,(]+(\([^)]*\))?/g) ?? []);
const isFalse = (value: unknown): boolean => /^(false|no)$/i.test(String(value));

function fieldsIn(frontmatter: string, invalid: (message: string) => Problem): Record<string, unknown> {
  const { parseDocument } = require('yaml') as typeof Yaml;
  let document = parseDocument(frontmatter);
  // People write a colon in a description, which YAML takes for another key.
  const quoted = frontmatter.replace(
    /^(description|when[-_]?to[-_]?use|argument-hint):[ \t]+([^\s"'|>].*(?:\n[ \t]+\S.*)*)/gim,
    (_, key: string, text: string) => `${key}: ${JSON.stringify(text.replace(/\s*\n\s*/g, ' '))}`,
  );
  const [error] = document.errors;
  if (error) document = parseDocument(quoted);
  if (document.errors.length > 0)
    throw invalid(`line ${(error!.linePos?.[0].line ?? 0) + 1}: ${error!.message.split(' at line')[0]}.`);
  let fields: unknown;
  try {
    fields = document.toJS();
  } catch {
    throw invalid('the frontmatter has an alias that cannot be resolved.');
  }
  return Object.fromEntries(
    Object.entries(isObject(fields) ? fields : {}).map(([key, value]) => [key.toLowerCase().replace(/[-_]/g, ''), value]),
  );
}

export function parseSkill(file: string, bytes: Uint8Array, folder?: string): ParsedSkill {
  const invalid = (message: string): Problem => new Problem(400, 'invalid_skill', `${file}: ${message}`);
  const text = bytes.length > 4 * LONGEST ? '' : textIn(bytes);
  if (text === undefined) throw invalid('it is not UTF-8 text. Save it as that.');
  if (text.length > LONGEST || bytes.length > 4 * LONGEST)
    throw invalid(`it is longer than ${LONGEST} characters. Move the details into other files.`);
  const [, frontmatter, body] = /^\s*---[ \t]*\n([^]*?)\n---[ \t]*(?:\n([^]*))?$/.exec(text) ?? [];
  if (frontmatter === undefined) throw invalid('line 1: it must start with "name" and "description" between two lines of ---.');
  const fields = fieldsIn(frontmatter, invalid);

  const written = String(fields.name ?? folder ?? '').trim();
  const name = written
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .replace(/^-|-$/g, '');
  const description = typeof fields.description === 'string' ? fields.description.trim() : '';
  if (name === '' || name.length > 64) throw invalid('"name" must have 1 to 64 letters, digits and hyphens.');
  if (description === '') throw invalid('"description" is missing. Say what the skill does and when to use it.');
  const { tools, permissions, ...unknown } = isObject(fields.requires)
    ? fields.requires
    : { tools: fields.requires, permissions: [] };
  const warnings = [
    !NAME.test(written) && `The name is used as "${name}".`,
    folder && folder !== name && `The name differs from the folder's, "${folder}".`,
    description.length > 1024 && 'The description is longer than 1,024 characters, and is cut in the prompt.',
    Object.keys(unknown).length > 0 && `Only "tools" and "permissions" under "requires" are checked.`,
  ];
  return {
    name,
    description,
    body: (body ?? '').trim(),
    whenToUse: typeof fields.whentouse === 'string' ? fields.whentouse : undefined,
    isUserInvocable: !isFalse(fields.userinvocable),
    isModelInvocable: isFalse(fields.disablemodelinvocation ?? false),
    ...(fields.allowedtools != null && { allowedTools: listOf(fields.allowedtools) }),
    requires: { tools: listOf(tools), permissions: listOf(permissions) },
    warnings: warnings.filter((warning): warning is string => typeof warning === 'string' && warning !== ''),
  };
}

/** The skill in a folder, with the paths of its other files. An error calls the folder `shownAs`. */
export function readSkill(folder: string, shownAs = basename(folder)): ParsedSkill & { files: string[] } {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, '/'));
  const main = paths.find((path) => isSkillFile(path) && !path.includes('/'));
  if (!main) throw new Error(`${shownAs} has no SKILL.md.`);
  const skill = parseSkill(`${shownAs}/${main}`, readFileSync(join(folder, main)), basename(folder));
  return { ...skill, files: paths.filter((path) => path !== main) };
}

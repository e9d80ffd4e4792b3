// Skills as prompts: those that the member could start with /NAME.
import { ProtocolError, ProtocolErrorCode, type GetPromptResult, type ListPromptsResult } from '@modelcontextprotocol/server';
import type { Caller, Skill } from 'ffai-agent/sdk';
import { CHANNEL, type ServerUsed } from './used.ts';

const PLACEHOLDER = '$ARGUMENTS';
const ARGUMENT = { name: 'arguments', description: 'What the skill is to work on.', required: false };

async function offered(
  { skills, secrets, redaction }: ServerUsed,
  caller: Caller,
): Promise<[skills: Skill[], redact: (text: string) => string]> {
  const all = await skills.list({ caller, channel: CHANNEL });
  return [all.filter(({ isUserInvocable }) => isUserInvocable), redaction.within(caller.org, await secrets.of(caller.org))];
}

export async function listPrompts(used: ServerUsed, caller: Caller): Promise<ListPromptsResult> {
  const [skills, redact] = await offered(used, caller);
  return { prompts: skills.map(({ name, description }) => ({ name, description: redact(description), arguments: [ARGUMENT] })) };
}

export async function getPrompt(
  used: ServerUsed,
  caller: Caller,
  name: string,
  { arguments: words = '', ...others }: Record<string, string> = {},
): Promise<GetPromptResult> {
  const [skills, redact] = await offered(used, caller);
  const skill = skills.find((candidate) => candidate.name === name);
  if (!skill) throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'There is no such prompt.');
  if (Object.keys(others).length > 0)
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'A prompt takes one argument, named "arguments".');
  const { body, description } = skill;
  const text = body.includes(PLACEHOLDER) ? body.replaceAll(PLACEHOLDER, () => words) : `${body}\n\n${words}`.trimEnd();
  return { description: redact(description), messages: [{ role: 'user', content: { type: 'text', text: redact(text) } }] };
}

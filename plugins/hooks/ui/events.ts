import type { HookEvent } from './hook.ts';
import { t } from './text.ts';

export const isOfTool = (event: HookEvent): boolean => /Tool|Permission/.test(event);

export const EVENTS: Record<HookEvent, { title: string; can: string; example: string }> = {
  SessionStart: {
    title: t('A session starts'),
    can: t('It can give the model some context.'),
    example: `export default (event, { member }) => {
  return { context: \`The member's roles: \${member.roles.join(', ')}.\` };
};`,
  },
  UserPromptSubmit: {
    title: t('A message is sent'),
    can: t('It can reword the message, add context or refuse it. If the hook fails, the message is refused.'),
    example: `export default ({ text }) => {
  if (/confidential/i.test(text)) {
    return { decision: 'deny', reason: 'Leave confidential material out.' };
  }
};`,
  },
  PreToolUse: {
    title: t('Before a tool call'),
    can: t('It can change the arguments, have the member confirm, or deny the call. If the hook fails, the call is denied.'),
    example: `export default ({ tool, input }) => {
  if (input.amount > 500) {
    return { decision: 'ask', reason: 'The amount is over 500.' };
  }
};`,
  },
  PermissionRequest: {
    title: t('Before a confirmation'),
    can: t('It can deny a call before the member is asked. If the hook fails, the call is denied.'),
    example: `export default ({ tool, effect }) => {
  if (effect === 'destructive') {
    return { decision: 'deny', reason: \`\${tool} cannot be undone.\` };
  }
};`,
  },
  PostToolUse: {
    title: t('After a tool call'),
    can: t('It can change the result, or withhold it from the model. If the hook fails, the result is withheld.'),
    example: `export default ({ output }) => {
  if (output?.salary !== undefined) {
    return { output: { ...output, salary: 'hidden' } };
  }
};`,
  },
  PostToolUseFailure: {
    title: t('A tool call fails'),
    can: t('It only observes. A webhook can tell another system.'),
    example: `export default ({ tool, error }) => {
  // An error that is thrown here shows among the hook's failures.
  if (error.class === 'system') throw new Error(\`\${tool}: \${error.message}\`);
};`,
  },
  PreCompact: {
    title: t('Before a summary'),
    can: t('It can say what the summary of a long conversation must keep.'),
    example: `export default () => {
  return { context: 'Keep every order number and amount.' };
};`,
  },
  Stop: {
    title: t('A reply is finished'),
    can: t('It can send the model back for another round, up to three times.'),
    example: `export default ({ text, round }) => {
  if (round === 0 && text.includes('TODO')) {
    return { continue: true, context: 'Finish what you marked TODO.' };
  }
};`,
  },
  SubagentStart: {
    title: t('A sub-agent starts'),
    can: t('It can give the sub-agent some context. To refuse one, deny agents_spawn before the tool call.'),
    example: `export default ({ type, prompt }) => {
  if (type === 'explore') return { context: 'Name the source of each figure.' };
};`,
  },
  SubagentStop: {
    title: t('A sub-agent ends'),
    can: t('It can add a note for the agent that waited. It does not run for work in the background.'),
    example: `export default ({ status, text }) => {
  if (status !== 'completed') return { context: 'Tell the member what is missing.' };
};`,
  },
  SessionEnd: {
    title: t('A session is reset or erased'),
    can: t('It only observes. A webhook can tell another system.'),
    example: `export default ({ reason }) => {
  // The reason is 'reset' or 'erased'. What is returned is ignored.
};`,
  },
};

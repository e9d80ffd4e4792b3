import { Problem, definePlugin, type JsonObject, type PermissionMode, type ToolCall, type Turns } from 'ffai-agent/sdk';

type Modes = Parameters<Turns['setModes']>[1];

/** As the member sees them in the web page. */
const NAMES: Record<PermissionMode, string> = {
  default: 'Ask first',
  accept_edits: 'Allow changes',
  bypass: 'Never ask',
  read_only: 'Read only',
  ask_every_time: 'Ask always',
};

export default definePlugin<'turns' | 'settings'>(({ turns, settings }) => {
  const said = ({ member }: ToolCall, text: string): string => settings.plugin.translate(text, member.language);

  /** The kernel makes a change that tightens at once, and one that loosens only when this call has been confirmed. */
  async function change(call: ToolCall, modes: Modes, name: string, input: JsonObject, preview: string): Promise<unknown> {
    if (call.resumed && call.resumed.answer.decision !== 'allow')
      throw new Problem(
        403,
        'denied_by_member',
        'The member declined, so the modes are as they were. Ask what they would like changed.',
      );
    return (await turns.setModes(call, modes)) ? modes : call.suspend({ kind: 'permission', name, input, preview });
  }

  return {
    tools: {
      enter_plan: (input: JsonObject, call) => change(call, { planMode: true }, 'modes_enter_plan', input, ''),
      exit_plan: (input: { plan: string }, call) =>
        change(
          call,
          { planMode: false },
          'modes_exit_plan',
          input,
          `${said(call, 'Approve this plan, and leave plan mode:')}\n\n${input.plan}`,
        ),
      change(input: { mode: PermissionMode }, call) {
        // So that the speaker is not asked to confirm what would be refused.
        if (call.session.shared && (input.mode === 'accept_edits' || input.mode === 'bypass'))
          throw new Problem(403, 'mode_not_allowed', 'In a group chat, each change is confirmed.');
        return change(
          call,
          { permissionMode: input.mode },
          'modes_change',
          input,
          said(call, "Change this session's permission mode to “{mode}”, which asks you less.").replace(
            '{mode}',
            said(call, NAMES[input.mode]),
          ),
        );
      },
    },
  };
});

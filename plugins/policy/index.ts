import { definePlugin, type Member, type NamedTool, type PermissionMode, type Verdict } from 'ffai-agent/sdk';

type Decision = Verdict['decision'];

/** The default verdict for each mode and effect. A tool that would be denied is also hidden. */
const MODES: Record<PermissionMode, Record<NamedTool['effect'], Decision>> = {
  default: { read: 'allow', internal: 'allow', write: 'confirm', destructive: 'confirm' },
  accept_edits: { read: 'allow', internal: 'allow', write: 'allow', destructive: 'confirm' },
  bypass: { read: 'allow', internal: 'allow', write: 'allow', destructive: 'allow' },
  read_only: { read: 'allow', internal: 'allow', write: 'deny', destructive: 'deny' },
  ask_every_time: { read: 'confirm', internal: 'allow', write: 'confirm', destructive: 'confirm' },
};

const holds = ({ permissions }: Member, code: string): boolean => permissions.includes('*') || permissions.includes(code);

function decide(member: Member, mode: PermissionMode, { effect, permission }: NamedTool): Verdict {
  if (permission !== undefined && !holds(member, permission))
    return { decision: 'deny', source: `permission:${permission}`, reason: `This needs the permission ${permission}.` };
  return { decision: MODES[mode][effect] ?? 'deny', source: `mode:${mode}` };
}

/** `*` stands for any run of characters. */
function matchesName(rule: string, name: string): boolean {
  const [first, ...rest] = rule.split('*') as [string, ...string[]];
  const last = rest.pop();
  if (last === undefined) return name === first;
  let at = name.startsWith(first) ? first.length : -1;
  for (const part of rest) if (at >= 0 && (at = name.indexOf(part, at)) >= 0) at += part.length;
  return at >= 0 && name.length - last.length >= at && name.endsWith(last);
}

export default definePlugin(() => ({
  services: {
    policy: {
      allowsMode: (_rights, mode) => Object.hasOwn(MODES, mode) && mode !== 'bypass',
      visible: ({ member }, mode, tools) => tools.filter((tool) => decide(member, mode, tool).decision !== 'deny'),
      decide: ({ member }, mode, tool) => decide(member, mode, tool),
      matches: matchesName,
    },
  },
}));

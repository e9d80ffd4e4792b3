// A session's two modes and its folder. The member sets them; a tool can loosen a mode only once the member has confirmed.
import { Problem, isLooser, type PermissionMode, type SessionInfo, type ToolCall } from '../../sdk/index.ts';
import type { Turn } from './turn.ts';

export interface Modes {
  readonly permissionMode?: PermissionMode;
  readonly planMode?: boolean;
}

async function checkAllowed({ core, asked, rights, ledger }: Turn, mode: PermissionMode | undefined): Promise<void> {
  // The mode stays with the session, where the next turn may be a colleague's.
  if (mode !== undefined && ledger.info.shared && isLooser(mode, 'default'))
    throw new Problem(403, 'mode_not_allowed', 'In a shared conversation, each change is confirmed.');
  if (mode !== undefined && (await core.ask('Policy', asked.policy.allowsMode(rights, mode))) !== true) {
    throw new Problem(
      403,
      'mode_not_allowed',
      `The permission mode "${mode}" is not allowed for you. Ask an admin, or choose another.`,
    );
  }
}

function apply({ ledger }: Turn, modes: Modes): void {
  const { mode: from, plan: wasPlanning = false } = ledger.info;
  const { permissionMode: to = from, planMode: plan = wasPlanning } = modes;
  if (to === from && plan === wasPlanning) return;
  ledger.info = { ...ledger.info, mode: to, plan };
  ledger.record('mode.changed', { from, plan, to });
}

const loosens = ({ mode, plan }: SessionInfo, { permissionMode = mode, planMode }: Modes): boolean =>
  isLooser(permissionMode, mode) || (plan === true && planMode === false);

export async function setByMember(turn: Turn, modes: Modes): Promise<void> {
  await checkAllowed(turn, modes.permissionMode);
  apply(turn, modes);
}

/** A child has its parent's modes, unless it asks for stricter ones or has them already. */
export function inherit(turn: Turn, parent: SessionInfo, modes: Modes): void {
  const own = modes.permissionMode ?? (turn.isNew ? parent.mode : turn.ledger.info.mode);
  apply(turn, { permissionMode: isLooser(own, parent.mode) ? parent.mode : own, planMode: parent.plan || modes.planMode });
  turn.ledger.info = { ...turn.ledger.info, redo: parent.redo, shared: parent.shared };
}

export async function setByTool(turn: Turn, call: ToolCall, modes: Modes): Promise<boolean> {
  await checkAllowed(turn, modes.permissionMode);
  if (loosens(turn.ledger.info, modes)) {
    if (call.session.kind === 'child')
      throw new Problem(403, 'mode_not_allowed', 'A child turn cannot loosen the modes that it was given.');
    if (call.resumed?.answer.decision !== 'allow') return false;
  }
  apply(turn, modes);
  return true;
}

/** A child follows its parent, which has been checked. */
export async function moveTo(turn: Turn, to: string | undefined): Promise<void> {
  const { core, asked, ledger, rights } = turn;
  const { folder: from, parent } = ledger.info;
  if (to === from) return;
  if (!parent) await core.ask('The router', asked.router.checkMove(rights, from, to));
  ledger.info = { ...ledger.info, folder: to };
  ledger.record('session.moved', { from, to });
}

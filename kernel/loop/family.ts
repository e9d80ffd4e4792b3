// What a child session takes from its parent, whether that waits in a call or has left a mandate.
import { Problem, notFound } from '../../sdk/index.ts';
import type { Amount, CallContext, Mandate, SessionInfo, SessionState, TurnTerms } from '../../sdk/index.ts';
import { checkOwner, type Core } from '../core.ts';
import { inherit, moveTo, setByMember, type Modes } from './modes.ts';
import type { Turn } from './turn.ts';

export type Parent = CallContext | Mandate;

export const waiting = (parent: Parent | undefined): CallContext | undefined =>
  parent && 'turnId' in parent ? parent : undefined;

export const sessionOf = (parent: Parent | undefined): string | undefined =>
  typeof parent?.session === 'object' ? parent.session.id : parent?.session;

/** A child has no more than its parent. */
export function within(core: Core, terms: TurnTerms, parent: Parent | undefined): TurnTerms {
  if (!parent) return terms;
  const above = 'turnId' in parent ? core.turnOf(parent).terms : parent.terms;
  if (above.depth >= core.limits.nesting)
    throw new Problem(403, 'nested_too_deep', `Turns can be nested at most ${core.limits.nesting} deep.`);
  const offered = above.tools && new Set(above.tools);
  return {
    ...terms,
    channel: above.channel,
    client: above.client,
    tools: terms.tools && offered ? terms.tools.filter((name) => offered.has(name)) : (terms.tools ?? above.tools),
    allowed: [...(terms.allowed ?? []), ...(above.allowed ?? [])],
    approved: above.approved,
    detached: waiting(parent) ? undefined : true,
    depth: above.depth + 1,
  };
}

/** A child session is driven by its parent alone, or its member could widen what it may do. */
export function checkDriver({ info }: SessionState, parent: Parent | undefined): void {
  if (info.parent !== sessionOf(parent) || (parent && (parent.caller.member !== info.member || parent.caller.org !== info.org)))
    throw notFound('session');
}

/** A child may spend what is left of its parent's budget. */
function setBudget({ ledger }: Turn, asked: Amount | undefined, parent: SessionInfo | undefined): void {
  const { spent, budget: before } = ledger.info;
  const most = (kind: keyof Amount): number | undefined => {
    const [own, above] = [(asked ?? before)?.[kind], parent?.budget?.[kind]];
    return above === undefined ? own : Math.min(own ?? Infinity, spent[kind] + Math.max(0, above - parent!.spent[kind]));
  };
  const budget = { tokens: most('tokens'), usd: most('usd') };
  if (budget.tokens === before?.tokens && budget.usd === before?.usd) return;
  ledger.info = { ...ledger.info, budget };
  ledger.record('budget.set', { ...budget });
}

/** As it stands now, so that a mode which the member has tightened since binds a detached child's next turn. */
async function parentOf({ core, asked, caller }: Turn, id: string): Promise<SessionInfo> {
  const info = core.running.get(id)?.ledger.info ?? (await core.ask('The journal', asked.journal.status(id)))?.info;
  checkOwner(caller, info, true);
  return info!;
}

export async function setLimits(turn: Turn, asked: Modes & { budget?: Amount; folder?: string }): Promise<void> {
  const { parent } = turn.ledger.info;
  const above = parent === undefined ? undefined : await parentOf(turn, parent);
  if (above) inherit(turn, above, asked);
  else await setByMember(turn, asked);
  setBudget(turn, asked.budget, above);
  if (above || asked.folder) await moveTo(turn, above ? above.folder : asked.folder!.toLowerCase());
}

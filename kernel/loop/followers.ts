// A plugin that follows a turn hears of its start, and stores its own rows with its end.
import type { FollowedTurn, Follower, TurnEnding, TurnRecord } from '../../sdk/index.ts';
import { callerOf, type Core } from '../core.ts';
import type { Ledger } from './ledger.ts';
import type { Turn } from './turn.ts';

type Followed = Pick<TurnRecord, 'speaker' | 'follower'>;

/** One that fails is logged: it must not keep a session from ending its turn. */
async function tell(
  core: Core,
  { info }: Ledger,
  turn: Followed,
  use: (follower: Follower, followed: FollowedTurn) => unknown,
): Promise<void> {
  const { name, about } = turn.follower!;
  try {
    const entry = core.host.list('followers').find((candidate) => candidate.name === name);
    const telling = entry?.load().then((follower) => use(follower, { caller: callerOf(info, turn), session: info.id, about }));
    await core.ask('A follower', telling, core.limits.commitMs);
  } catch (err) {
    core.log.error({ err, follower: name, session: info.id }, 'A plugin could not follow a turn.');
  }
}

export const tellBegun = ({ core, ledger, terms, events, cause }: Turn): Promise<void> =>
  tell(core, ledger, terms, (follower, followed) => follower.begun?.(followed, events, cause));

export const tellEnding = (core: Core, ledger: Ledger, turn: Followed, ending: TurnEnding): Promise<void> =>
  tell(core, ledger, turn, async (follower, followed) => ledger.attach(await follower.ending(followed, ending)));

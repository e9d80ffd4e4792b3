import type { Actor, Trail } from 'ffai-agent/sdk';
import type { Used } from './checkpoints.ts';

const AT_ONCE = 200;
const DAY_MS = 86_400_000;

type Which = Parameters<Trail['sessions']>[1];

/** Removes content and leaves the chains valid: each erasure or deletion is itself an event. */
export class Eraser {
  readonly #used: Used;

  constructor(used: Used) {
    this.#used = used;
  }

  /** Erases these sessions with their children, and says how many that was. */
  async sessions(org: string, which: Which, actor: Actor): Promise<number> {
    const { database, turns } = this.#used;
    let count = 0;
    for await (const ids of this.#find(org, { ...which, erased: false })) {
      for (const session of ids) {
        const eraseOthers = async (): Promise<void> => {
          count += await this.sessions(org, { parent: session }, actor);
          await database.erase({ org, session }, database.unscoped());
        };
        // Before, so that a crash leaves the session to be found again; and after, for what a running turn added meanwhile.
        await eraseOthers();
        await turns.erase(org, session, actor);
        await eraseOthers();
        count++;
      }
    }
    return count;
  }

  async member(org: string, member: string, actor: Actor): Promise<number> {
    const { database, snapshots } = this.#used;
    const count = await this.sessions(org, { member }, actor);
    await snapshots.change(member, database.unscoped(), (store) => database.erase({ org, member }, store));
    return count;
  }

  async applyRetention(id: string, actor: Actor): Promise<{ erased: number; deleted: number }> {
    const { orgs, settings, database, trail, audit } = this.#used;
    const org = await orgs.get(id);
    const { contentDays, eventDays } = (org ? settings.plugin.configFor(org) : {}) as {
      contentDays?: number;
      eventDays?: number;
    };
    const since = (days: number): Date => new Date(Date.now() - days * DAY_MS);
    const days = Math.min(contentDays ?? Infinity, eventDays ?? Infinity);
    const done = { erased: days === Infinity ? 0 : await this.sessions(id, { idleSince: since(days) }, actor), deleted: 0 };
    if (done.erased > 0)
      await audit.append({ org: id, actor, type: 'content.expired', payload: { sessions: done.erased, days } });
    if (eventDays === undefined) return done;
    for await (const sessions of this.#find(id, { idleSince: since(eventDays), erased: true })) {
      await database.unscoped().transaction(async (store) => {
        await audit.append({ org: id, actor, type: 'sessions.deleted', payload: { sessions, days: eventDays } }, store);
        await trail.deleteSessions(id, sessions, store);
      });
      done.deleted += sessions.length;
    }
    return done;
  }

  async *#find(org: string, which: Which): AsyncGenerator<string[]> {
    for (let ids: string[] | undefined; !ids || ids.length === AT_ONCE;) {
      ids = await this.#used.trail.sessions(org, which, ids?.at(-1), AT_ONCE);
      if (ids.length > 0) yield ids;
    }
  }
}

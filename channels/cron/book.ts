// Keeps the schedules. Each that is to run has one job waiting, queued in the transaction that sets its next time.
import { randomUUID } from 'node:crypto';
import { Problem, isUuid, notFound, type Actor, type Caller, type Job, type Store } from 'ffai-agent/sdk';
import { callerOf, schedulesWhere, type Definition, type Schedule, type Used } from './schedule.ts';
import { firstAfter, isOnce, nextAfter } from './times.ts';

const MOST_SCHEDULES = 100;

const STOP_RUNS = `
  with woken as (update wakes set body = null where run in (select session from schedule_runs where schedule = $1))
  update schedule_runs set state = 'cancelled', changed_at = now() where schedule = $1 and state = 'queued'`;
const ORPHANS =
  'select schedule as id, org from schedule_webhooks w where not exists (select from schedules where id = w.schedule)';

export interface Webhook {
  readonly url: string;
  readonly secret?: string;
}

export interface Change {
  readonly definition?: Definition;
  readonly paused?: Schedule['paused'];
  /** `null` removes it. */
  readonly webhook?: Webhook | null;
}

export const pausedAs = (paused: boolean | undefined): Change['paused'] =>
  paused === undefined ? undefined : paused ? 'member' : null;

const labelOf = (id: string): string => `schedule ${id}`;
const queueOf = (definition: Definition): string => (isOnce(definition) ? 'once' : 'due');

/** Sets the next time, and returns the job for it. */
export async function arm(
  store: Store,
  { id, definition }: Pick<Schedule, 'id' | 'definition'>,
  at: number | undefined,
): Promise<Job[]> {
  const [ticket, startAfter] = at === undefined ? [] : [randomUUID(), new Date(at)];
  await store.query('update schedules set next_at = $2, ticket = $3 where id = $1', [
    id,
    startAfter?.toISOString() ?? null,
    ticket ?? null,
  ]);
  return ticket ? [{ id: ticket, name: queueOf(definition), data: { schedule: id, ticket }, startAfter }] : [];
}

export class Book {
  readonly #used: Used;

  constructor(used: Used) {
    this.#used = used;
  }

  async find({ member }: Caller, id: string, store = this.#used.database.unscoped(), lock = ''): Promise<Schedule> {
    const [schedule] = isUuid(id) ? await schedulesWhere(store, `id = $1 and member = $2 ${lock}`, id, member) : [];
    if (!schedule) throw notFound('schedule');
    return schedule;
  }

  async checkRoom({ member }: Caller, store = this.#used.database.unscoped()): Promise<void> {
    const [full] = await store.query('select from schedules where member = $1 having count(*) >= $2', [member, MOST_SCHEDULES]);
    if (full) throw new Problem(409, 'too_many_schedules', `A member has at most ${MOST_SCHEDULES} schedules. Delete one first.`);
  }

  async create(caller: Caller, definition: Definition, { paused = null, webhook }: Change): Promise<string> {
    const { jobs, database } = this.#used;
    const schedule = { ...callerOf(caller), id: randomUUID(), definition, paused };
    await jobs.after(database.unscoped(), async (store) => {
      await store.query('select pg_advisory_xact_lock(hashtextextended($1, 0))', [`schedules ${caller.member}`]);
      await this.checkRoom(caller, store);
      const values = [schedule.id, caller.org, caller.member, JSON.stringify(definition), paused];
      await store.query('insert into schedules (id, org, member, definition, paused) values ($1, $2, $3, $4, $5)', values);
      if (webhook) await this.#keepWebhook(store, schedule, webhook);
      await this.#audit(store, 'schedule.created', schedule, `member:${caller.member}`, webhook);
      return paused ? [] : arm(store, schedule, firstAfter(definition, Date.now()));
    });
    return schedule.id;
  }

  async change(caller: Caller, id: string, change: Change, actor: Actor = `member:${caller.member}`): Promise<void> {
    const { jobs, database } = this.#used;
    let replaced: Schedule | undefined;
    await jobs.after(database.unscoped(), async (store) => {
      const before = await this.find(caller, id, store, 'for no key update');
      const { definition = before.definition, paused = before.paused, webhook } = change;
      const after = { ...before, definition, paused };
      const values = [id, JSON.stringify(definition), paused];
      await store.query('update schedules set definition = $2, paused = $3, changed_at = now() where id = $1', values);
      if (webhook !== undefined) await this.#keepWebhook(store, after, webhook);
      if (paused && !before.paused) await store.query(STOP_RUNS, [id]);
      await this.#audit(store, 'schedule.changed', after, actor, webhook);

      const isNewTime = definition.when !== before.definition.when;
      if (!isNewTime && definition.timeZone === before.definition.timeZone && !paused === !before.paused) return [];
      replaced = before;
      return arm(store, after, paused ? undefined : (isNewTime ? firstAfter : nextAfter)(definition, Date.now()));
    });
    if (replaced) await this.#withdraw(replaced);
  }

  /** The sessions of its runs stay. One that is running is stopped. */
  async remove(caller: Caller, id: string): Promise<void> {
    const { database, turns } = this.#used;
    const [schedule, running] = await database.unscoped().transaction(async (store) => {
      const found = await this.find(caller, id, store, 'for update');
      const open = await store.query<{ session: string }>(
        "select session from schedule_runs where schedule = $1 and state = 'running'",
        [id],
      );
      await this.#keepWebhook(store, found, null);
      await store.query('delete from schedules where id = $1', [id]);
      await this.#audit(store, 'schedule.deleted', found, `member:${caller.member}`);
      return [found, open] as const;
    });
    await this.#withdraw(schedule);
    // A run that has yet to make its session has nothing to cancel.
    await Promise.allSettled(running.map(({ session }) => turns.cancel(caller, session)));
  }

  webhookOf = (org: string, id: string): Promise<Webhook | undefined> => this.#used.vault.readPrivate(org, labelOf(id));

  /** Drops what is no longer needed, and queues again what the job queue has given up on, as after weeks of downtime. */
  async tidy(): Promise<void> {
    const { database, jobs } = this.#used;
    const all = database.unscoped();
    await all.query(`delete from schedules s where next_at is null and paused is null and changed_at < now() - interval '30 days'
      and not exists (select from schedule_runs where schedule = s.id and changed_at > now() - interval '30 days')`);
    await all.query("delete from wakes where created_at < now() - interval '100 days'");
    for (const orphan of await all.query<Pick<Schedule, 'id' | 'org'>>(ORPHANS))
      await all.transaction((store) => this.#keepWebhook(store, orphan, null));
    await jobs.after(all, async (store) => {
      const queued: Job[] = [];
      for (const schedule of await schedulesWhere(store, "next_at < now() - interval '1 hour' for no key update skip locked"))
        queued.push(...(await arm(store, schedule, new Date(schedule.nextAt!).getTime())));
      return queued;
    });
  }

  async #withdraw({ definition, ticket }: Schedule): Promise<void> {
    if (ticket) await this.#used.jobs.withdraw(queueOf(definition), ticket);
  }

  async #keepWebhook(store: Store, { id, org }: Pick<Schedule, 'id' | 'org'>, webhook: Webhook | null): Promise<void> {
    await this.#used.vault.keepPrivate(org, labelOf(id), webhook ?? undefined, store);
    await store.query('update schedules set webhook_host = $2 where id = $1', [id, webhook && new URL(webhook.url).host]);
    if (webhook) await store.query('insert into schedule_webhooks values ($1, $2) on conflict do nothing', [id, org]);
    else await store.query('delete from schedule_webhooks where schedule = $1', [id]);
  }

  /** The chain cannot be erased, so it holds no prompt, and of a rule only the tool. */
  #audit(
    store: Store,
    type: string,
    {
      id,
      org,
      member,
      paused,
      definition: { when, timeZone, to, approved },
    }: Omit<Schedule, 'webhookHost' | 'nextAt' | 'ticket'>,
    actor: Actor,
    webhook?: Webhook | null,
  ): Promise<void> {
    const tools = approved.map((rule) => rule.split('(')[0]!);
    const payload = {
      schedule: id,
      member,
      when,
      timeZone,
      to,
      approved: tools,
      paused,
      webhook: webhook && new URL(webhook.url).host,
    };
    return this.#used.audit.append({ org, actor, type, payload }, store);
  }
}

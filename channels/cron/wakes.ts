// A session sleeps, or watches a read tool, with no turn open. A job wakes it on the terms of the turn that asked.
import { hash, randomUUID } from 'node:crypto';
import { Problem, canonical, isMembers, isProblem, isUuid, notFound } from 'ffai-agent/sdk';
import type { Caller, Job, JsonObject, Mandate, Rights, ToolCall, ToolFailure } from 'ffai-agent/sdk';
import { stillApproved } from './choices.ts';
import { CHANNEL, runOf, type Used } from './schedule.ts';
import type { Starter } from './starter.ts';

const MOST = { pending: 20, watches: 5, inARow: 10, checks: 500 };
const MINUTE_MS = 60_000;
const NO_ROOM_MS = 10_000;

const COUNTS = `
  select count(*) filter (where body is not null)::int as pending, count(*) filter (where body like '{"watch":%')::int as watches,
    (select count(*)::int from wakes where session = $2 and created_at >= $3) as "inARow"
  from wakes where member = $1 and body is not null`;

interface Watch {
  readonly tool: string;
  readonly input: JsonObject;
  readonly field?: string;
  readonly everyMinutes: number;
  readonly digest?: string;
}

interface Wake {
  /** It comes first, since watches are counted by how their JSON starts. */
  readonly watch?: Watch;
  readonly mandate: Mandate;
  readonly reason: string;
  /** When a sleep ends, or a watch gives up. */
  readonly until: string;
  /** Why the session is woken, once that is known. */
  readonly outcome?: string;
}

export type WakeView = Pick<Wake, 'reason' | 'until'> & { id: string; session: string; tool?: string; everyMinutes?: number };

export interface Step {
  id: string;
  step: number;
}

export type WatchInput = Omit<Watch, 'digest' | 'input' | 'everyMinutes'> &
  Partial<Watch> & { reason: string; forMinutes?: number };

const inMinutes = (minutes: number): number => Date.now() + minutes * MINUTE_MS;

function jobFor(step: Step, { watch, until, outcome }: Wake): Job {
  const at = outcome ? Date.now() + NO_ROOM_MS : Math.min(Date.parse(until), watch ? inMinutes(watch.everyMinutes) : Infinity);
  return { name: watch ? 'check' : 'wake', data: { ...step }, startAfter: new Date(at) };
}

export class Wakes {
  readonly #used: Used;
  readonly #starter: Starter;

  constructor(used: Used, starter: Starter) {
    this.#used = used;
    this.#starter = starter;
  }

  sleep({ minutes, reason }: { minutes: number; reason: string }, call: ToolCall): Promise<object> {
    return this.#add(call, { mandate: this.#mandateOf(call), reason, until: new Date(inMinutes(minutes)).toISOString() });
  }

  async watch(
    { tool, input = {}, field, everyMinutes = 5, forMinutes = 1440, reason }: WatchInput,
    call: ToolCall,
  ): Promise<object> {
    const [mandate, watch] = [this.#mandateOf(call), { tool, input, field, everyMinutes }];
    if (forMinutes / everyMinutes > MOST.checks)
      throw new Problem(
        400,
        'too_many_checks',
        `A watch checks at most ${MOST.checks} times. Check less often, or for less long.`,
      );
    const { value, failure } = await this.#look(mandate, watch, call.signal);
    if (failure) throw new Problem(400, failure.code, `${tool} cannot be watched. ${failure.message}`);
    if (value === undefined) throw new Problem(400, 'no_such_field', `The result of ${tool} has no field "${field}".`);
    const until = new Date(inMinutes(forMinutes)).toISOString();
    return this.#add(call, { watch: { ...watch, digest: digestOf(value) }, mandate, reason, until });
  }

  async list({ member }: Caller): Promise<WakeView[]> {
    const sql = 'select id, session, body from wakes where member = $1 and body is not null order by created_at';
    return (await this.#used.database.unscoped().query<Record<'id' | 'session' | 'body', string>>(sql, [member])).map(
      ({ id, session, body }) => {
        const { reason, until, watch } = JSON.parse(body) as Wake;
        return { id, session, reason, until, tool: watch?.tool, everyMinutes: watch?.everyMinutes };
      },
    );
  }

  /** With `session`, only a wake of that session. */
  async cancel({ member }: Caller, id: string, session?: string): Promise<void> {
    const sql =
      'update wakes set body = null where id = $1 and member = $2 and session = coalesce($3, session) and body is not null returning id';
    if (!isUuid(id) || (await this.#used.database.unscoped().query(sql, [id, member, session ?? null])).length === 0)
      throw notFound('wake');
  }

  async tend(step: Step, signal: AbortSignal): Promise<void> {
    const { database, callers, settings } = this.#used;
    const [row] = await database
      .unscoped()
      .query<{ body: string }>('select body from wakes where id = $1 and step = $2 and body is not null', [step.id, step.step]);
    if (!row) return;
    const wake = JSON.parse(row.body) as Wake;
    const rights = await callers.rights(wake.mandate.caller);
    if (rights && settings.plugin.isOn(rights)) {
      const outcome = wake.outcome ?? (await this.#outcomeOf(wake, signal));
      if (!outcome || !(await this.#post(step.id, wake, outcome, rights))) return this.#postpone(step, { ...wake, outcome });
    }
    await database.unscoped().query('update wakes set body = null where id = $1', [step.id]);
  }

  #mandateOf(call: ToolCall): Mandate {
    if (call.session.kind !== 'chat' || call.session.shared)
      throw new Problem(403, 'cannot_wake', "Only a member's own conversation can be woken, and not a sub-agent's.");
    return this.#used.turns.mandate(call);
  }

  async #add({ caller, session: { id: session }, channel }: ToolCall, wake: Wake): Promise<object> {
    const { database, jobs, sessions } = this.#used;
    const spokeAt = (await sessions.stretch(caller, session)).messages.findLast(isMembers)?.at ?? new Date(0).toISOString();
    const id = randomUUID();
    await jobs.after(database.unscoped(), async (store) => {
      if (channel === CHANNEL && !(await runOf(store, session))) throw notFound('schedule');
      await store.query('select pg_advisory_xact_lock(hashtextextended($1, 0))', [`wakes ${caller.member}`]);
      const [{ pending, watches, inARow }] = (await store.query(COUNTS, [caller.member, session, spokeAt])) as [typeof MOST];
      if (inARow >= MOST.inARow)
        throw new Problem(
          409,
          'too_many_wakes',
          `A session can ask to be woken ${MOST.inARow} times after the member's last message. Tell them where things stand, and stop.`,
        );
      if (pending >= MOST.pending || (wake.watch && watches >= MOST.watches))
        throw new Problem(
          409,
          'too_many_wakes',
          `A member has at most ${MOST.pending} sleeps and watches at once, and ${MOST.watches} watches. Cancel one first.`,
        );
      const values = [
        id,
        caller.org,
        caller.member,
        session,
        channel === CHANNEL ? session : null,
        JSON.stringify(wake),
        new Date().toISOString(),
      ];
      await store.query(
        'insert into wakes (id, org, member, session, run, body, created_at) values ($1, $2, $3, $4, $5, $6, $7)',
        values,
      );
      return [jobFor({ id, step: 0 }, wake)];
    });
    return { id, until: wake.until, note: 'End your reply now. A note will wake you.' };
  }

  #postpone({ id, step }: Step, wake: Wake): Promise<void> {
    const sql = 'update wakes set step = step + 1, body = $3 where id = $1 and step = $2 and body is not null returning id';
    return this.#used.jobs.after(this.#used.database.unscoped(), async (store) =>
      (await store.query(sql, [id, step, JSON.stringify(wake)])).map(() => jobFor({ id, step: step + 1 }, wake)),
    );
  }

  /** The note holds none of the result, which the model would read there as an instruction. */
  async #outcomeOf({ watch, mandate, until }: Wake, signal: AbortSignal): Promise<string | undefined> {
    if (!watch) return 'The sleep is over.';
    // A tool that is down, or a member with no turn to spare, is tried again at the next check.
    const seen = await this.#look(mandate, watch, signal).catch((error: unknown) =>
      isProblem(error) ? undefined : Promise.reject(error as Error),
    );
    if (seen?.failure?.class === 'security')
      return `The watch has stopped, since ${watch.tool} can no longer be called unattended.`;
    const hasRead = seen && seen.failure?.class !== 'system';
    if (hasRead && digestOf(seen.value) !== watch.digest)
      return `The result of ${watch.tool} has changed, so the watch is over. Call it to see how.`;
    if (Date.now() < Date.parse(until)) return undefined;
    return `The watch has run out, with no change seen in ${watch.tool}.${hasRead ? '' : ' The last check failed.'}`;
  }

  async #look(
    parent: Mandate,
    { tool: name, input, field }: Watch,
    signal: AbortSignal,
  ): Promise<{ value?: unknown; failure?: ToolFailure }> {
    const [{ tools, turns }, { caller, terms }] = [this.#used, parent];
    const refused = (message: string): { failure: ToolFailure } => ({
      failure: { class: 'security', code: 'cannot_watch', message },
    });
    // Asked each time, since a tool of an outside server can change its effect.
    if (!(await tools.list(caller, terms.channel)).some((tool) => tool.name === name && tool.effect === 'read'))
      return refused('It must be a tool of yours that only reads, and needs no conversation.');
    const result = await tools.call({ caller, channel: terms.channel, parent, name, input, signal });
    if (result.request) {
      await turns.answer({ caller, sessionId: result.sessionId, requestId: result.request.id, answer: { decision: 'deny' } });
      return refused("Each call would need the member's answer.");
    }
    if (result.isError) return { value: result.output, failure: result.output as ToolFailure };
    return {
      value: (field?.split('.') ?? []).reduce<unknown>(
        (part, key) => (part as JsonObject | undefined)?.[key],
        result.output ?? null,
      ),
    };
  }

  /** False if it is a run's, and has to wait for room as any run does. */
  async #post(id: string, { mandate, reason }: Wake, outcome: string, rights: Rights): Promise<boolean> {
    const { database, turns } = this.#used;
    const run = mandate.terms.channel === CHANNEL ? await runOf(database.unscoped(), mandate.session) : undefined;
    if (run && run.state !== 'running' && run.state !== 'waiting' && !(await this.#starter.admit(rights, run))) return false;
    const terms = run
      ? { ...mandate.terms, approved: await stillApproved(this.#used, rights, run.definition.approved) }
      : mandate.terms;
    const text = `${outcome} It is ${new Date().toISOString()} now. You asked to be woken for this: ${reason}`;
    await turns.post({ ...mandate, terms }, { id, text, wake: true });
    return true;
  }
}

const digestOf = (value: unknown): string => hash('sha256', canonical(value ?? null));

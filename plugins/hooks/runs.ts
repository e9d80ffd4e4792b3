import type { SourcedHook } from 'ffai-agent/sdk';
import type { HookRow } from './entities.ts';
import { labelOf, type Used } from './forms.ts';

const KEPT = 100;
const WRITE_EVERY_MS = 2000;
/** A busy hook's other runs are only counted, so that keeping them costs a call next to nothing. */
const SOUND_RUNS_A_WRITE = 10;

type Run = Parameters<NonNullable<SourcedHook['report']>>[0];

/** The latest runs of each hook, and apart from them its latest failures. */
export class RunLog {
  readonly #used: Used;
  readonly #waiting = new Map<string, { hook: HookRow; runs: (Run & { at: number })[]; sound: number }>();
  #timer: NodeJS.Timeout | undefined;
  #writing: Promise<unknown> = Promise.resolve();

  constructor(used: Used) {
    this.#used = used;
  }

  add(hook: HookRow, run: Run): void {
    const label = labelOf(hook);
    const entry = this.#waiting.get(label) ?? this.#waiting.set(label, { hook, runs: [], sound: 0 }).get(label)!;
    const isNotable = run.error !== undefined || run.decision === 'deny';
    if (entry.runs.length < KEPT && (isNotable || entry.sound++ < SOUND_RUNS_A_WRITE))
      entry.runs.push({ ...run, at: Date.now() });
    this.#timer ??= setTimeout(() => void this.write(), WRITE_EVERY_MS).unref();
  }

  write(): Promise<unknown> {
    clearTimeout(this.#timer);
    const entries = [...this.#waiting.values()];
    [this.#timer] = [undefined, this.#waiting.clear()];
    const store = async (): Promise<void> => {
      for (const { hook, runs } of entries) {
        const texts = runs.map(({ caller, ms, at, ...run }) =>
          JSON.stringify({ ...run, member: caller.member, ms: Math.round(ms * 10) / 10, at: new Date(at) }),
        );
        await this.#used.database.unscoped().query(
          `with added as (insert into hook_runs (org, owner, name, failed, session, run) select $1, $2, $3, * from unnest($4::boolean[], $5::uuid[], $6::text[]))
           delete from hook_runs where id in (
             select id from (select id, row_number() over (partition by failed order by id desc) as n from hook_runs where owner = $2 and name = $3) r where n > ${KEPT})`,
          [
            hook.org,
            hook.owner,
            hook.name,
            runs.map(({ error }) => error !== undefined),
            runs.map(({ session }) => session),
            texts,
          ],
        );
      }
    };
    return (this.#writing = this.#writing
      .then(store)
      .catch((err: unknown) => this.#used.log.warn({ err }, "Hooks' runs could not be recorded.")));
  }

  /** By the hook's name. */
  async lastFailures(owner: string): Promise<Map<string, unknown>> {
    await this.write();
    const sql = 'select distinct on (name) name, run from hook_runs where owner = $1 and failed order by name, id desc';
    const rows = await this.#used.database.unscoped().query<{ name: string; run: string }>(sql, [owner]);
    return new Map(rows.map(({ name, run }) => [name, JSON.parse(run)]));
  }

  async list({ owner, name }: HookRow, onlyFailed: boolean): Promise<unknown[]> {
    await this.write();
    const sql = `select run from hook_runs where owner = $1 and name = $2 and (failed or not $3) order by id desc limit ${KEPT}`;
    return (await this.#used.database.unscoped().query<{ run: string }>(sql, [owner, name, onlyFailed])).map(
      ({ run }) => JSON.parse(run) as unknown,
    );
  }
}

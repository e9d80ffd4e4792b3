// Tells the owner how a turn of a run ended, at the schedule's destinations and nowhere else.
import { isProblem, messageOf, type Ask, type Notification, type Rights } from 'ffai-agent/sdk';
import type { Book } from './book.ts';
import { saysNothing, type Ended } from './follower.ts';
import { callerOf, runOf, type Definition, type Run, type Used } from './schedule.ts';
import { say, type Say } from './words.ts';

const MOST_FAILURES = 5;
const MOST_CHARS = 20_000;

const KEEPS_FAILING = `
  select from (
    select state from schedule_runs r join schedules s on s.id = r.schedule
    where s.id = $1 and r.changed_at > s.changed_at and state in ('done', 'silent', 'failed') and paused is null
    order by position desc limit ${MOST_FAILURES}
  ) last having count(*) filter (where state = 'failed') = ${MOST_FAILURES}`;
const SILENT = "update schedule_runs set state = 'silent' where session = $1 and state = 'done'";

type Report = Pick<Notification, 'title' | 'text' | 'session' | 'displays' | 'request'>;
type Known = Run & { definition: Definition };

const inWords = (ask: Ask, said: Say): string =>
  ask.kind === 'question'
    ? ask.question
    : ask.kind === 'connect'
      ? said('Connect {title}.', ask)
      : (ask.preview ?? said('Run {name}?', ask));

export class Reporter {
  readonly #used: Used;
  readonly #book: Book;

  constructor(used: Used, book: Book) {
    this.#used = used;
    this.#book = book;
  }

  async report(ended: Ended): Promise<void> {
    const { database, callers, notify, jobs } = this.#used;
    const [run, rights] = [await runOf(database.unscoped(), ended.session), await callers.rights(callerOf(ended))];
    if (!run || !rights) return;
    const report = await this.#read(ended, run, rights);
    const send = (key: string, content: Report): Promise<void> =>
      notify.send({ org: run.org, key: `run ${ended.turn} ${key}`, members: [run.member], to: run.definition.to, ...content });
    if (report) await send(ended.state, report);
    if (report && run.webhookHost) await jobs.send('post', { ...ended });

    if (ended.state !== 'failed' || (await database.unscoped().query(KEEPS_FAILING, [run.schedule])).length === 0) return;
    const said = say(this.#used, rights);
    await send('paused', {
      title: said('Paused: {name}', run.definition),
      text: said('It failed five times in a row. Put right what stops it, then resume it under Schedules.'),
    });
    await this.#book.change(run, run.schedule, { paused: 'failures' }, 'system');
  }

  /** To the schedule's own webhook. The run's history shows why it failed. */
  async post(ended: Ended): Promise<void> {
    const { database, callers, notify, http } = this.#used;
    const [run, rights] = [await runOf(database.unscoped(), ended.session), await callers.rights(callerOf(ended))];
    const target = run && (await this.#book.webhookOf(run.org, run.schedule));
    const report = target && rights && (await this.#read(ended, run, rights));
    if (!report) return;
    const note = (error: string | null): Promise<unknown> =>
      database.unscoped().query('update schedule_runs set webhook_error = $2 where session = $1', [run.session, error]);
    try {
      await notify.webhook(target, ended.turn, {
        type: `schedule.${ended.state}`,
        schedule: run.schedule,
        name: run.definition.name,
        dueAt: new Date(run.dueAt),
        text: report.text,
        session: report.session,
        url: report.session && `${http.url}/#/s/${report.session}`,
      });
    } catch (error) {
      // Other errors can hold the address.
      const why = isProblem(error) ? messageOf(error) : 'The webhook could not be reached.';
      await note(why);
      if (isProblem(error) && error.code === 'egress_refused') return;
      throw new Error(why);
    }
    await note(null);
  }

  /** Nothing when there is nothing to tell. */
  async #read({ session, turn, state }: Ended, run: Known, rights: Rights): Promise<Report | undefined> {
    const { sessions, database } = this.#used;
    const [said, caller] = [say(this.#used, rights), callerOf(run)];
    if (state === 'failed') {
      const title = said('Failed: {name}', run.definition);
      // A run that was refused outright has no session, and no turn of its own.
      return { title, text: run.error ?? said('The run did not finish.'), session: turn === session ? undefined : session };
    }
    if (state === 'waiting') {
      const { request } = await sessions.get(caller, session);
      return (
        request && {
          title: said('Needs your answer: {name}', run.definition),
          text: inWords(request.ask, said),
          session,
          request: request.id,
        }
      );
    }
    if (state !== 'done' || run.silentTurn === turn) return undefined;

    const { messages, endings } = await sessions.stretch(caller, session);
    const at = endings.findIndex(({ turnId }) => turnId === turn);
    const own = messages.filter(({ seq }) => seq > (endings[at - 1]?.to ?? 0) && seq <= (endings[at]?.to ?? 0));
    const texts = own.flatMap(({ role, content }) =>
      content.flatMap((block) => (role === 'assistant' && block.type === 'text' ? block.text : [])),
    );
    const displays = own.flatMap(({ content }) =>
      content.flatMap((block) => (block.type === 'tool_result' && block.displays) || []),
    );
    const text = texts.join('\n\n').trim();
    if (saysNothing(text) && (text !== '' || displays.length === 0))
      return void (await database.unscoped().query(SILENT, [session]));
    const cut =
      text.length > MOST_CHARS ? `${text.slice(0, MOST_CHARS).toWellFormed()}…\n\n${said('The rest is in the session.')}` : text;
    return { title: run.definition.name, text: cut, session, displays: displays.length > 0 ? displays : undefined };
  }
}

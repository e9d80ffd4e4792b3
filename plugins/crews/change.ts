// Every change to a crew is made under the lock on its row, and stored with the jobs that follow from it.
import { randomUUID } from 'node:crypto';
import { notFound, type Job, type Store } from 'ffai-agent/sdk';
import { Crews, Mails, type Agent, type Crew, type CrewRef, type Mail, type Note, type Used } from './entities.ts';

export const refOf = ({ org, id }: CrewRef): CrewRef => ({ org, id });

export class Change {
  readonly crew: Crew;
  readonly store: Store;
  readonly jobs: Job[] = [];
  /** The requests that wait for a response. */
  open: Mail[];
  readonly now: number;

  constructor(crew: Crew, store: Store, open: Mail[], due = 0) {
    // The database's clock starts a job, and may be ahead of this one.
    this.now = Math.max(Date.now(), due);
    this.crew = crew;
    this.store = store;
    this.open = open;
  }

  agent(name: string): Agent | undefined {
    return this.crew.agents.find((agent) => agent.name === name);
  }

  tell(text: string, more?: Pick<Note, 'wake' | 'from'>): void {
    this.crew.notes.push({ id: randomUUID(), text, ...more });
  }

  tend(at?: number): void {
    this.jobs.push({
      name: 'tend',
      data: { ...refOf(this.crew), due: at },
      startAfter: at === undefined ? undefined : new Date(at),
    });
  }
}

const changing = ({ ended, agents, tally, notes }: Crew): Partial<Crew> => ({ ended, agents, tally, notes });

/** `work` may call no service that queries: the embedded database has one connection. */
export async function change<T>(
  { database, jobs }: Used,
  { org, id, due }: CrewRef,
  work: (change: Change) => T | Promise<T>,
): Promise<T> {
  let result: T;
  await jobs.after(database.scoped(org), async (store) => {
    const crews = store.table(Crews);
    // Writing the row is how an entity is locked.
    if ((await crews.update({ id }, { org })) === 0) throw notFound('crew');
    const crew = (await crews.findOne({ id }))!;
    const open = crew.tally.mail === 0 ? [] : await store.table(Mails).find({ crew: id, kind: { $ne: null }, outcome: null });
    const [made, before] = [new Change(crew, store, open, due), JSON.stringify(changing(crew))];
    result = await work(made);
    if (JSON.stringify(changing(crew)) !== before) await crews.update({ id }, changing(crew));
    return made.jobs;
  });
  return result!;
}

/** A conversation has one crew at a time. */
export const latestIn = async ({ database }: Used, org: string, session: string): Promise<Crew | undefined> =>
  (
    await database
      .scoped(org)
      .table(Crews)
      .find({ session }, { orderBy: { createdAt: 'desc' }, limit: 1 })
  )[0];

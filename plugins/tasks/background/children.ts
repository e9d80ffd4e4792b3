// Starting and stopping the session in which a task's sub-agent or call runs.
import { isProblem, type FollowerRef, type JsonObject, type TaskGraph } from 'ffai-agent/sdk';
import type { Graphs } from '../graph/graphs.ts';
import { idOf, stepsOf, type Row } from '../graph/rows.ts';
import type { Used } from '../used.ts';
import { asText, fillIn, keysIn } from './references.ts';
import { leftBy } from './transcript.ts';

const GO_ON = 'The server stopped while you worked. Go on from where you were, and do not repeat what is done.';

/** What the follower is told of each turn. */
export type About = { session: string; task: number; run: number };

const keyOf = ({ session, task, run }: About): string => `${session} ${task} ${run}`;

export class Children {
  readonly #used: Used;
  readonly #graphs: Graphs;
  /** The calls that this replica has started. A local read stores no session that `turns.cancel` could find. */
  readonly #calls = new Map<string, AbortController>();

  constructor(used: Used, graphs: Graphs) {
    this.#used = used;
    this.#graphs = graphs;
  }

  /** It is safe to repeat: a sub-agent's start has a key, and the follower lets only one call of a run go ahead. */
  async launch(graph: TaskGraph, row: Row): Promise<void> {
    const about: About = { session: graph.session, task: row.number, run: row.body.runs! };
    const follower: FollowerRef = { name: 'task', about };
    const { mandate: parent, errand, tool, input } = row.work!;
    const terms = { caller: parent.caller, channel: parent.terms.channel, parent, follower };
    if (errand) {
      const isResumed = row.body.usage !== undefined;
      const opener = isResumed
        ? { text: GO_ON, context: undefined }
        : { text: asText(await this.#filledIn(graph, row, errand.text)) };
      const idempotencyKey = `${idOf(row)} ${about.run}`;
      await this.#used.turns.start({
        ...errand,
        ...opener,
        ...terms,
        sessionId: row.body.child!,
        budget: row.hold,
        idempotencyKey,
      });
      return;
    }
    const filled = (await this.#filledIn(graph, row, input)) as JsonObject;
    if (this.#calls.has(keyOf(about))) return;
    const stop = new AbortController();
    this.#calls.set(keyOf(about), stop);
    try {
      await this.#used.tools.call({ ...terms, name: tool!, input: filled, signal: stop.signal });
    } finally {
      this.#calls.delete(keyOf(about));
    }
  }

  /** A call on this replica is cancelled before this returns its promise. */
  async cancel({ org, member }: TaskGraph, about: About, child: string): Promise<void> {
    this.#calls.get(keyOf(about))?.abort();
    await this.#used.turns.cancel({ org, member }, child).catch(unlessGone);
  }

  /** Ends its turn, or closes its request so that nobody can confirm it any more. */
  async halt(graph: TaskGraph, { number, status, body: { child, runs } }: Row): Promise<void> {
    if (status !== 'waiting') return this.cancel(graph, { session: graph.session, task: number, run: runs! }, child!);
    await this.#used.turns.withdraw({ org: graph.org, member: graph.member }, child!).catch(unlessGone);
  }

  async #filledIn(graph: TaskGraph, { workflow, blockedBy }: Row, value: unknown): Promise<unknown> {
    const keys = keysIn(value);
    if (workflow === undefined || keys.size === 0) return value;
    const outputs = new Map<string, unknown>();
    for (const step of await stepsOf(this.#graphs.store, graph, workflow))
      if (keys.has(step.body.key!) && blockedBy.includes(idOf(step)))
        outputs.set(step.body.key!, (await leftBy(this.#used.journal, step)).value ?? null);
    return fillIn(value, outputs);
  }
}

/** The session has been erased, or has moved on by itself. */
export function unlessGone(error: unknown): void {
  if (!isProblem(error) || (error.status !== 404 && error.status !== 409)) throw error;
}

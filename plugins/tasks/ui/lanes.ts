// Lays the graph out as a list, in which a line runs down from each task to those that it blocks.
import type { Task } from 'ffai-agent/sdk';

/** Any further lines are left out. Each row also names what it waits for. */
const MOST_LANES = 6;

export interface Placed {
  readonly task: Task;
  readonly lane: number;
  /** The lanes that run past this row, and those that lead into it. */
  readonly passing: readonly number[];
  readonly incoming: readonly number[];
  readonly goesOn: boolean;
}

/** Each task comes after those that block it, and otherwise as they were added. */
function inOrder(tasks: readonly Task[]): Task[] {
  const [unseen, placed] = [new Map(tasks.map((task) => [task.id, task])), new Set<Task>()];
  for (const stack = tasks.toReversed(); stack.length > 0;) {
    const task = stack.at(-1)!;
    if (unseen.delete(task.id)) stack.push(...task.blockedBy.flatMap((id) => unseen.get(id) ?? []).reverse());
    else placed.add(stack.pop()!);
  }
  return [...placed];
}

export function layOut(tasks: readonly Task[]): Placed[] {
  const ordered = inOrder(tasks);
  const lastUse = new Map(ordered.flatMap(({ id, blockedBy }) => blockedBy.map((blocker) => [blocker, id])));
  const lanes = Array<string | undefined>(MOST_LANES + 1).fill(undefined);
  const where = (holds: (id: string) => boolean): number[] => lanes.flatMap((id, lane) => (id && holds(id) ? lane : []));
  return ordered.map((task) => {
    const incoming = where((id) => task.blockedBy.includes(id));
    const ending = where((id) => lastUse.get(id) === task.id);
    for (const lane of ending) lanes[lane] = undefined;
    const [passing, lane] = [where(() => true), ending[0] ?? lanes.indexOf(undefined)];
    const goesOn = lastUse.has(task.id) && lane < MOST_LANES;
    if (goesOn) lanes[lane] = task.id;
    return { task, lane, passing, incoming, goesOn };
  });
}

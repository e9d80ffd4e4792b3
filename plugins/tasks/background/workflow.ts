import type { TaskGraph } from 'ffai-agent/sdk';
import type { Graphs } from '../graph/graphs.ts';
import { hasEnded, idOf, stepsOf } from '../graph/rows.ts';

/** Ends a workflow once all its steps have. Its output lists them, with the outputs of those that no other step took up. */
export async function tally(graphs: Graphs, graph: TaskGraph, number: number): Promise<void> {
  const steps = await stepsOf(graphs.store, graph, number);
  if (steps.length === 0 || !steps.every(hasEnded)) return;
  const takenUp = new Set(steps.flatMap(({ status, blockedBy }) => (status === 'completed' ? blockedBy : [])));
  const listed = steps.map((step) => {
    const { key, error, blob } = step.body;
    return { key, id: idOf(step), status: step.status, error, ...(!takenUp.has(idOf(step)) && { output: step.output, blob }) };
  });
  const kept = await graphs.keep(graph, JSON.stringify(listed));
  const lost = steps.find(({ status }) => status === 'failed') ?? steps.find(({ status }) => status === 'cancelled');
  await graphs.change(graph, async (change) => {
    const row = await change.find(number);
    if (!row || hasEnded(row)) return;
    if (!lost) return void (await change.end(row, { status: 'completed', ...kept }));
    const error = { code: 'step_failed', message: `The step "${lost.body.key}" did not complete.` };
    await change.end(row, row.body.isStopping ? { status: 'cancelled', ...kept } : { status: 'failed', error, ...kept });
  });
}

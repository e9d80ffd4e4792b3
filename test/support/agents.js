// Parents and children share one scripted model, so each is told apart by its first message.
import { calls } from './lab.js';

/** `steps` has the replies for each first message, in order. After them the reply is "Done." */
export function cast(model, steps) {
  model.otherwise = ({ messages }) =>
    steps[messages[0].content[0].text]?.[messages.filter(({ role }) => role === 'assistant').length] ?? 'Done.';
}

/** A reply that spawns these, each a prompt or the whole input. */
export const spawns = (...list) =>
  calls(...list.map((input) => ['agents_spawn', typeof input === 'string' ? { prompt: input } : input]));

/** A step that lasts until its turn is aborted. */
export const hangs =
  (reached) =>
  (_request, _sink, { signal }) => {
    reached?.();
    return new Promise((_resolve, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
  };

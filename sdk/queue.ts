/** Gives a function that runs work with the same key one after another, within this process. */
export function queueByKey(): <T>(key: string, work: () => Promise<T>) => Promise<T> {
  const queues = new Map<string, Promise<unknown>>();
  return (key, work) => {
    const turn = (queues.get(key) ?? Promise.resolve()).then(work, work);
    queues.set(key, turn);
    return turn.finally(() => queues.get(key) === turn && queues.delete(key));
  };
}

/** Each parent has slots of its own, so a child that spawns never waits for one that it or an ancestor holds. */
export class Slots {
  readonly #byParent = new Map<string, { taken: number; waiting: (() => void)[] }>();

  /** A parent's calls are cancelled together, so those that wait are let through as those that run end. */
  async run<T>(parent: string, most: number, onWait: () => void, work: () => Promise<T>): Promise<T> {
    const slots = this.#byParent.get(parent) ?? { taken: 0, waiting: [] };
    this.#byParent.set(parent, slots);
    if (slots.taken < most) slots.taken++;
    else {
      onWait();
      await new Promise<void>((resolve) => slots.waiting.push(resolve));
    }
    try {
      return await work();
    } finally {
      const next = slots.waiting.shift();
      if (next) next();
      else if (--slots.taken === 0) this.#byParent.delete(parent);
    }
  }
}

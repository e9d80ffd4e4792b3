import type { Bus, Caller } from 'ffai-agent/sdk';

const TOPIC = 'mcp.relay';

/** An older client cancels a call, or answers a question in it, with a POST of its own, which any replica may get. */
export class Relay {
  readonly stop: () => void;
  readonly #bus: Bus;
  readonly #listeners = new Map<string, (value: unknown) => void>();

  constructor(bus: Bus) {
    this.#bus = bus;
    this.stop = bus.subscribe<{ key: string; value: unknown }>(TOPIC, ({ key, value }) => this.#listeners.get(key)?.(value));
  }

  /** Returns a function that stops. */
  listen({ member }: Caller, name: string, listener: (value: unknown) => void): () => void {
    const key = `${member}/${name}`;
    this.#listeners.set(key, listener);
    return () => void this.#listeners.delete(key);
  }

  tell({ member }: Caller, name: string, value?: unknown): void {
    const key = `${member}/${name}`;
    const listener = this.#listeners.get(key);
    if (listener) listener(value);
    else this.#bus.publish(TOPIC, { key, value });
  }
}

// How each model has fared for each organisation, as this replica has seen it.
import { LRUCache } from 'lru-cache';
import type { Tally } from './entities.ts';

/** How much the latest call counts in an average. */
const WEIGHT = 0.1;
const COOLDOWN_MS = 30_000;
/** For how long a window that turned out smaller than listed is remembered. */
const LEARNED_MS = 600_000;

export interface Standing {
  /** From 0 to 1. A failed call and a thumb down count against it. */
  success: number;
  firstMs?: number;
  coolUntil: number;
}

export const successOf = ({ calls, failures, up, down }: Tally): number =>
  (1 - failures / Math.max(calls, 1)) * (1 - down / (up + down + 10));

export class Health {
  readonly #standings = new LRUCache<string, Standing>({ max: 20_000 });
  readonly #windows = new LRUCache<string, number>({ max: 10_000, ttl: LEARNED_MS });

  /** It starts from the last review. */
  of(org: string, model: string, history: readonly Tally[] = []): Standing {
    const key = `${org} ${model}`;
    let standing = this.#standings.get(key);
    if (!standing) {
      const week = history.find((tally) => tally.model === model);
      this.#standings.set(key, (standing = { success: week ? successOf(week) : 1, firstMs: week?.firstMs, coolUntil: 0 }));
    }
    return standing;
  }

  count(org: string, model: string, isGood: boolean, firstMs?: number): void {
    const standing = this.of(org, model);
    standing.success += WEIGHT * (Number(isGood) - standing.success);
    if (firstMs === undefined) return;
    standing.firstMs = standing.firstMs === undefined ? firstMs : standing.firstMs + WEIGHT * (firstMs - standing.firstMs);
    if (isGood) standing.coolUntil = 0;
  }

  cool(org: string, model: string, ms = 0): void {
    this.of(org, model).coolUntil = Date.now() + Math.min(Math.max(ms, COOLDOWN_MS), LEARNED_MS);
  }

  /** For one session alone, or one oversize message would have every colleague's conversation compacted. */
  narrow(session: string, model: string, tokens: number): void {
    this.#windows.set(`${session} ${model}`, tokens);
  }

  windowIn(session: string, model: string): number {
    return (this.#windows.size > 0 && this.#windows.get(`${session} ${model}`)) || Infinity;
  }
}

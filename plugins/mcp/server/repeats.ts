// A model that is told to wait often sends the same call again. That must not fill the member's inbox.
import { hash } from 'node:crypto';
import { canonical, queueByKey, type JsonObject, type NamedTool, type OpenRequest } from 'ffai-agent/sdk';
import { LRUCache } from 'lru-cache';
import { callIn, type Standing } from './standing.ts';
import { CHANNEL, type ServerUsed } from './used.ts';
import type { Visitor } from './visitor.ts';

const MOST_SEARCHED = 200;

export const digestOfCall = (name: string, input: JsonObject): string => hash('sha256', canonical([name, input]));

export class Repeats {
  readonly #used: ServerUsed;
  /** The digest of each open request's call, by its session. A request may hold other arguments, such as a hook's or a child's. */
  readonly #calls = new LRUCache<string, string>({ max: 10_000 });
  /** A read costs no query until it has been seen to ask. */
  readonly #askingReads = new WeakSet<NamedTool>();
  readonly #inTurn = queueByKey();

  constructor(used: ServerUsed) {
    this.#used = used;
  }

  /** Makes the call, unless the same one waits for the member already. */
  async unlessWaiting(visitor: Visitor, tool: NamedTool, input: JsonObject, call: () => Promise<Standing>): Promise<Standing> {
    if (tool.effect === 'read' && !this.#askingReads.has(tool)) {
      const standing = await call();
      if (standing.state === 'waiting') this.#askingReads.add(tool);
      return standing;
    }
    const digest = digestOfCall(tool.name, input);
    return this.#inTurn(visitor.caller.member + digest, async () => {
      const request = await this.#find(visitor, digest);
      return request && !(await this.#isOverruled(visitor, tool, request)) ? { state: 'waiting', request } : call();
    });
  }

  async #find({ caller }: Visitor, digest: string): Promise<OpenRequest | undefined> {
    const { sessions } = this.#used;
    for (const request of (await sessions.requests(caller, { limit: MOST_SEARCHED })).items) {
      const id = request.sessionId;
      if (!this.#calls.has(id)) {
        const call = (await sessions.get(caller, id)).kind === 'call' ? await callIn(sessions, caller, id) : undefined;
        this.#calls.set(id, call ? digestOfCall(call.name, call.input) : '');
      }
      if (this.#calls.get(id) === digest) return request;
    }
  }

  /** An admin may have allowed or denied the call since. */
  async #isOverruled({ caller }: Visitor, { name }: NamedTool, { ask }: OpenRequest): Promise<boolean> {
    if (ask.kind !== 'permission' || ask.name !== name) return false;
    const { callers, tools, policy } = this.#used;
    const rights = await callers.rights(caller);
    const tool = rights && (await tools.catalog(rights)).find((candidate) => candidate.name === name);
    if (!tool) return true;
    const { decision } = await policy.decide({ rights, channel: CHANNEL, mode: 'default', plan: false }, tool, ask.input);
    // A reason where policy allows the call is a hook's, which would ask again.
    return decision === 'deny' || (decision === 'allow' && ask.reason === undefined);
  }
}

// All that talks to servers. It is loaded when the first one is used.
import type { JsonObject, NamedTool, ToolCall } from 'ffai-agent/sdk';
import { Call, type Shared } from './calls.ts';
import type { ClientUsed } from './entities.ts';
import { Links } from './links.ts';
import { Lists } from './lists.ts';
import type { Server, ServersOf } from './servers.ts';

/** A server that keeps giving notice is listed no more often than this. */
const PAUSE_MS = 2_000;

export class Upstream {
  readonly links: Links;
  readonly lists: Lists;
  readonly #shared: Shared;
  /** The servers that are being listed, with whether each must be listed again. */
  readonly #refreshing = new Map<string, boolean>();
  readonly #running = new Set<Promise<void>>();
  #isStopped = false;

  constructor(used: ClientUsed, serversOf: ServersOf) {
    const notice = (server: Server): void => this.refresh(server, true);
    this.links = new Links(used, notice);
    this.lists = new Lists(used, this.links, serversOf);
    this.#shared = { used, links: this.links, parked: new Map(), onFailure: notice };
  }

  call(server: Server, tool: NamedTool, input: JsonObject, call: ToolCall): Promise<unknown> {
    return new Call(this.#shared, server, tool, input, call).run();
  }

  refresh(server: Server, isNoticed: boolean): void {
    const [{ org, name }, key] = [server, `${server.org} ${server.name}`];
    if (this.#isStopped) return;
    if (this.#refreshing.has(key)) return void (isNoticed && this.#refreshing.set(key, true));
    this.#refreshing.set(key, false);
    const release = (): void => {
      const isWanted = this.#refreshing.get(key);
      this.#refreshing.delete(key);
      if (isWanted) this.refresh(server, true);
    };
    const run = this.lists
      .refresh(org, name, isNoticed)
      .catch((err: unknown) =>
        this.#shared.used.log.warn({ err, org, server: name }, "An MCP server's tools were not refreshed."),
      )
      .finally(() => {
        this.#running.delete(run);
        setTimeout(release, isNoticed ? PAUSE_MS : 0).unref();
      });
    this.#running.add(run);
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await Promise.all([this.links.stop(), ...this.#running]);
  }
}

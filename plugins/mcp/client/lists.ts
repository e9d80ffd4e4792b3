// Keeps the stored lists of tools in step with the servers.
import { holds, isProblem, type Actor, type Caller, type Problem, type Store } from 'ffai-agent/sdk';
import { ServerRows, ToolRows, type ClientUsed, type Health, type ServerRow, type ToolRow } from './entities.ts';
import { causesOf, isAnswer, isUnauthorised, reasonOf, scopeWanted } from './failures.ts';
import { LIMITS } from './limits.ts';
import { connectionOf, type Links } from './links.ts';
import { pagesOf, vetted, type Found } from './listing.ts';
import { replaceTools } from './rows.ts';
import { isUsable, type Server, type ServersOf } from './servers.ts';

export interface Listing {
  health: Health;
  /** Absent when the server could not be listed. */
  tools?: Found[];
  listedBy?: string;
  /** Set when the egress guard refused the address. */
  refusal?: Problem;
}

/** A failure keeps what the last success told. */
const merged = (before: Health, now: Health): Health => ({ ...before, error: undefined, ...now });

const hasSettings = ({ enabled, roles, classed }: ToolRow): boolean =>
  !enabled || roles.length > 0 || classed.effect !== undefined;

export class Lists {
  readonly #used: ClientUsed;
  readonly #links: Links;
  readonly #serversOf: ServersOf;

  constructor(used: ClientUsed, links: Links, serversOf: ServersOf) {
    this.#used = used;
    this.#links = links;
    this.#serversOf = serversOf;
  }

  /** Stores nothing. `lister` is the admin whose grant is used, where the server takes members' grants. */
  async fetch(server: Server, lister?: Caller, freshSecret?: string, isRetry = false): Promise<Listing> {
    const [startedAt, { auth, timeoutMs = Infinity }] = [performance.now(), server.definition];
    const listMs = Math.min(LIMITS.listMs, timeoutMs);
    const signal = AbortSignal.timeout(listMs);
    let [clean, mayRetry] = [(text: string): string => text, false];
    let token: string | undefined;
    try {
      if (server.flaw) throw new Error(server.flaw);
      const access = await this.#links.accessFor(server, lister, signal, freshSecret);
      const { link, isNew } = this.#links.for(server, access);
      [clean, token] = [(text) => this.#used.redaction.values(text, access.values), access.token];
      const { tools, warning } = await link.use(async () => {
        try {
          await link.opened;
          return link.client.getServerCapabilities()?.tools ? await pagesOf(link.client, signal) : { tools: [] };
        } catch (error) {
          mayRetry = !isNew && !isAnswer(error) && !link.failure;
          link.retire();
          throw link.failure ?? error;
        }
      });
      const { client } = link;
      const { name = '', version = '' } = client.getServerVersion() ?? {};
      const health: Health = {
        state: 'ok',
        warning,
        listedAt: new Date().toISOString(),
        ms: Math.round(performance.now() - startedAt),
        protocol: client.getNegotiatedProtocolVersion(),
        software: clean(`${name} ${version}`).trim().slice(0, 200),
      };
      const found = await vetted(
        server,
        JSON.parse(clean(JSON.stringify(tools))) as typeof tools,
        client.getServerCapabilities() ?? {},
      );
      return { health, tools: found, listedBy: token && lister?.member };
    } catch (error) {
      const isRefused = auth?.kind === 'oauth' && (isUnauthorised(error) || scopeWanted(error) !== undefined);
      if (isRefused && token) await this.#used.credentials.refused(lister!, connectionOf(server), token, scopeWanted(error));
      if (!isRetry && !signal.aborted && (isRefused ? token : mayRetry)) return this.fetch(server, lister, freshSecret, true);
      if (isRefused) return { health: { state: 'needs_sign_in' } };
      const reason = signal.aborted ? `It gave no answer within ${listMs / 1000} s.` : reasonOf(error);
      const refusal = causesOf(error).find((cause): cause is Problem => isProblem(cause) && cause.code === 'egress_refused');
      return { health: { state: 'failing', error: this.#used.redaction.text(clean(reason)).slice(0, 500) }, refusal };
    }
  }

  /** Part of a change to the organisation. Without a definition, it is a check of a server that may have changed since. */
  async keep(store: Store, server: Server, listing: Listing, actor: Actor, definition?: ServerRow['definition']): Promise<void> {
    const [{ org, name, address }, tools] = [server, store.table(ToolRows)];
    const before = await store.table(ServerRows).findOne({ name });
    if (!definition && !server.plugin && before?.address !== address) return;
    const isMoved = before?.address !== address;
    if (isMoved) await tools.update({ server: name }, { classed: {}, isGone: true });
    await store.table(ServerRows).upsert({
      org,
      name,
      address,
      definition: definition ?? (server.plugin ? {} : before!.definition),
      health: isMoved ? listing.health : merged(before.health, listing.health),
      listedBy: (listing.tools || isMoved ? listing.listedBy : before.listedBy) ?? null,
      checkedAt: new Date(),
    });
    if (!listing.tools) return;

    const old = new Map((await tools.find({ server: name })).map((row) => [row.name, row]));
    const names = new Set(listing.tools.map((tool) => tool.name));
    const differing = listing.tools.filter((tool) => old.get(tool.name)?.digest !== tool.digest || old.get(tool.name)!.isGone);
    const missing = [...old.values()].filter((row) => !names.has(row.name) && (isMoved || !row.isGone));
    if (differing.length + missing.length === 0) return;
    const rows = [
      ...differing.map((tool) => ({
        org,
        server: name,
        classed: {},
        enabled: true,
        roles: [],
        ...old.get(tool.name),
        ...tool,
        isGone: false,
      })),
      ...missing.filter(hasSettings).map((row) => ({ ...row, isGone: true })),
    ];
    await replaceTools(
      tools,
      name,
      rows,
      [...differing, ...missing].map((row) => row.name),
    );
    const changed = differing.map((tool) => tool.name).filter((tool) => old.has(tool));
    const payload = {
      server: name,
      added: differing.length - changed.length,
      changed: changed.slice(0, 100),
      removed: missing.length,
    };
    await this.#used.audit.append({ org, actor, type: 'mcp.tools_listed', payload }, store);
  }

  /** Only a list that differs raises the organisation's version. */
  async check(server: Server, lister: Caller | undefined, actor: Actor): Promise<void> {
    const [{ database, snapshots }, listing] = [this.#used, await this.fetch(server, lister)];
    const [store, known] = [database.scoped(server.org), new Set(server.tools.map(({ digest }) => digest))];
    const isSame =
      !listing.tools || (listing.tools.length === known.size && listing.tools.every(({ digest }) => known.has(digest)));
    const row = await store.table(ServerRows).findOne({ name: server.name, address: server.address });
    if (!row || !isSame)
      return snapshots.change(server.org, store, (transaction) => this.keep(transaction, server, listing, actor));
    await store.table(ServerRows).update(
      { name: server.name, address: server.address },
      {
        health: merged(row.health, listing.health),
        checkedAt: new Date(),
        ...(listing.tools && { listedBy: listing.listedBy ?? null }),
      },
    );
  }

  /** Unless the server gave notice, one replica does it for all. */
  async refresh(org: string, name: string, isNoticed: boolean): Promise<void> {
    const { orgs, callers, database } = this.#used;
    const [current, rows] = [await orgs.get(org), database.scoped(org).table(ServerRows)];
    const server = current && (await this.#serversOf(current)).get(name);
    if (!server || !isUsable(server)) return;
    const where = { name, address: server.address };
    const row = await rows.findOne(where);
    const stale = { ...where, checkedAt: { $lte: new Date(Date.now() - LIMITS.freshMs) } };
    if (row && !isNoticed && (await rows.update(stale, { checkedAt: new Date() })) === 0) return;
    const lister = row?.listedBy ? { org, member: row.listedBy } : undefined;
    const rights = lister && (await callers.rights(lister));
    await this.check(server, rights && holds(rights.member, 'mcp.manage') ? lister : undefined, 'system');
  }
}

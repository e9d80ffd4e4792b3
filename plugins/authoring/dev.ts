// A server of the author's own, which starts again on each save, and calls the tool named on each line typed.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { createInterface } from 'node:readline';
import { watch } from 'chokidar';
import { messageOf, type JsonObject, type LockEntry } from 'ffai-agent/sdk';
import { startTestServer, type TestMember, type TestServer } from 'ffai-agent/sdk/testing';

export interface DevOptions {
  readonly folder: string;
  readonly runtime: LockEntry['runtime'];
  readonly grants: string[];
  print(line: string): void;
  /** Checks the plugin, and builds it into this folder. */
  build(into: string): Promise<unknown>;
}

const IGNORED = /(^|[\\/])(\.|node_modules|plugin-types\.d\.ts$)/;

export async function dev({ folder, runtime, grants, print, build }: DevOptions): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), 'ffai-dev-'));
  const builds = join(folder, '.dev');
  let server: TestServer | undefined;
  let author: TestMember | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  const inTurn = (work: () => Promise<void>): void => {
    queue = queue.then(work).catch((error: unknown) => print(messageOf(error)));
  };
  const trace = (tool: string, stage: string, detail?: unknown): void =>
    print(`  ${tool}: ${stage}${detail === undefined ? '' : ` ${JSON.stringify(detail)}`}`);

  async function reload(): Promise<void> {
    // Node keeps a module for good, so each build has a new address.
    const built = join(builds, randomUUID());
    await build(built);
    const port = server && new URL(server.url).port;
    await server?.stop();
    server = undefined;
    server = await startTestServer({ home, trace, env: { PORT: port ?? '0' }, plugins: [{ folder: built, runtime, grants }] });
    author ??= await server.addMember();
    print(`Ready at ${server.url} (organisation ${author.caller.org}, key ${author.key}). Type TOOL {"json": "input"}.`);
  }

  async function call(line: string): Promise<void> {
    if (!server || !author) throw new Error('The plugin does not load. Correct it, and save.');
    const [, name, json] = /^(\S+)\s*(.*)$/.exec(line)!;
    server.model.script({ calls: [{ name: name!, input: JSON.parse(json || '{}') as JsonObject }] }, 'Done.');
    const client = server.clientFor(author.key);
    const session = randomUUID();
    let { request } = await client.send(session, { text: line });
    for (; request?.kind === 'permission'; { request } = await client.answer(request.id, { decision: 'allow' }))
      print(`  The member confirms: ${request.preview}`);
    if (request) print(`  It waits for the member: ${JSON.stringify(request)}`);
    for (const block of (await client.messages(session)).flatMap(({ content }) => content))
      if (block.type === 'tool_result') print(`Result: ${block.content}`);
  }

  let timer: NodeJS.Timeout | undefined;
  const watcher = watch(folder, { ignoreInitial: true, ignored: (path) => IGNORED.test(relative(folder, path)) });
  watcher.on('all', () => {
    clearTimeout(timer);
    timer = setTimeout(() => inTurn(reload), 100);
  });
  inTurn(reload);
  const lines = createInterface({ input: process.stdin });
  process.once('SIGINT', () => lines.close());
  for await (const line of lines) if (line.trim()) inTurn(() => call(line.trim()));
  await watcher.close();
  clearTimeout(timer);
  await queue;
  await server?.stop();
  for (const made of [home, builds]) rmSync(made, { recursive: true, force: true });
}

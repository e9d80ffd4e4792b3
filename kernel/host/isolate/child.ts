// One organisation's sandbox process: an isolate for each of its plugins and scripts. It has no environment and no secret.
import { randomBytes, randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, posix } from 'node:path';
import type { Bounds, Code, Entry, FromChild, ToChild } from './protocol.ts';

/** The little of isolated-vm that is used. Its own types are absent wherever it is. */
interface Module {
  instantiateSync(context: Context, resolve: (specifier: string, from: Module) => Module): void;
  evaluateSync(options: object): void;
  namespace: Reference;
}
interface Reference {
  getSync(name: string, options: object): Reference;
  setSync(name: string, value: unknown): void;
  applySync(receiver: undefined, args: unknown[], options: object): void;
  derefInto(): unknown;
}
interface Context {
  global: Reference;
  evalSync(source: string): void;
}
interface Isolate {
  isDisposed: boolean;
  cpuTime: bigint;
  createContextSync(): Context;
  compileModuleSync(source: string, options: object): Module;
  compileScriptSync(source: string, options: object): { cachedData?: unknown; runSync(context: Context): void };
  dispose(): void;
}
interface Box {
  isolate: Isolate;
  enter: Reference;
  /** The running calls. Timers and replies outlive their own call while another runs, which may share a queue with it. */
  calls: Set<number>;
  timers: Set<NodeJS.Timeout>;
  isRetired?: boolean;
}
interface Call {
  id: number;
  box: Box;
  bounds: Bounds;
  cpuLeftMs: number;
  sends: number;
}

const MOST_CHARS = 8_000_000;
const MOST_SENDS = 1000;
const MOST_TIMERS = 1000;
const MOST_IDLE_BOXES = 96;
const GUEST = readFileSync(join(import.meta.dirname, 'guest.js'), 'utf8');
const SDK = `export const { Problem } = globalThis, definePlugin = (factory) => factory, isProblem = (error) => error?.name === 'Problem',
  notFound = (what) => new Problem(404, 'not_found', 'There is no such ' + what + '.');`;

const send = (message: FromChild): unknown => process.send!(message);
const calls = new Map<number, Call>();
/** V8's compiled form of the guest script, which spares each isolate after the first from parsing it. */
let cachedData: unknown;
let current: Call | undefined;
let ivm: { Isolate: new (options: object) => Isolate };

/** The one used longest ago is first. */
const boxes = new Map<string, Box>();

/** It takes no new call, and is disposed of when its last one ends. */
function retire(box: Box): void {
  for (const [digest, held] of boxes) if (held === box) boxes.delete(digest);
  box.isRetired = true;
  // The isolate may be running the very code that ended its last call.
  if (box.calls.size === 0) setImmediate(() => box.isolate.isDisposed || box.isolate.dispose());
}

function end(id: number, message: FromChild): void {
  const box = calls.get(id)?.box;
  calls.delete(id);
  send(message);
  if (!box?.calls.delete(id) || box.calls.size > 0) return;
  box.timers.forEach(clearTimeout);
  box.timers.clear();
  if (box.isRetired) retire(box);
}

const carrierOf = (box: Box | undefined, id: number): number => (calls.has(id) ? id : ([...(box?.calls ?? [])][0] ?? id));

const fail = (id: number, message: string): void => end(id, { type: 'done', id, json: JSON.stringify({ error: { message } }) });

/** All that guest code can reach. A call can speak only for calls of its own isolate. */
const BRIDGE: Record<string, (...args: never[]) => unknown> = {
  done(id: number, json: string) {
    if (calls.get(id)?.box !== current?.box) return;
    if (typeof json !== 'string' || json.length > MOST_CHARS) fail(id, `Its result is longer than ${MOST_CHARS} characters.`);
    else end(id, { type: 'done', id, json });
  },
  host(id: number, json: string) {
    const call = calls.get(id);
    if (!call || call.box !== current?.box) return false;
    if (json.length > MOST_CHARS || ++call.sends > MOST_SENDS)
      throw new Error(`A call can make ${MOST_SENDS} host calls, of ${MOST_CHARS} characters each.`);
    return (send({ type: 'host', id, json }), true);
  },
  timer(timer: number, ms: number) {
    if (!current || current.box.calls.size === 0) return;
    const { id, box } = current;
    if (box.timers.size >= MOST_TIMERS) throw new Error(`A sandbox can have ${MOST_TIMERS} timers.`);
    const handle = setTimeout(() => [box.timers.delete(handle), enter(carrierOf(box, id), 'timer', timer)], ms);
    box.timers.add(handle);
  },
  encode: (text: string) => new TextEncoder().encode(text),
  decode: (bytes: Uint8Array, encoding?: string, options?: object) => new TextDecoder(encoding, options).decode(bytes),
  toBase64: (bytes: Uint8Array) => Buffer.from(bytes).toString('base64'),
  // A small Buffer is a view of a pool, all of which would cross with it.
  fromBase64: (text: string) => new Uint8Array(Buffer.from(text, 'base64')),
  uuid: () => randomUUID(),
  random: (length: number) => Uint8Array.from(randomBytes(Math.min(length, 65_536))),
};

function compile(isolate: Isolate, context: Context, { main, files }: Code): Module {
  const [modules, paths] = [new Map<string, Module>(), new Map<Module, string>()];
  function moduleAt(path: string, source: string | undefined): Module {
    if (source === undefined)
      throw new Error(`It imports "${path}", which a sandbox does not have. Bundle what it needs, and use nothing of Node's.`);
    if (!modules.has(path)) paths.set(modules.set(path, isolate.compileModuleSync(source, { filename: path })).get(path)!, path);
    return modules.get(path)!;
  }
  const module = moduleAt(main, files[main]);
  module.instantiateSync(context, (specifier, from) => {
    const path = specifier.startsWith('.') ? posix.join(posix.dirname(paths.get(from)!), specifier) : specifier;
    return moduleAt(
      path,
      path === 'ffai-agent/sdk' ? SDK : specifier.startsWith('.') && Object.hasOwn(files, path) ? files[path] : undefined,
    );
  });
  return module;
}

function load(code: Code, { cpuMs, memoryMb }: Bounds, isCheck: boolean): Box | undefined {
  const isolate = new ivm.Isolate({ memoryLimit: memoryMb });
  try {
    const context = isolate.createContextSync();
    const module = compile(isolate, context, code);
    if (isCheck) return void isolate.dispose();
    context.global.setSync('bridge', (name: string, ...args: never[]) =>
      Object.hasOwn(BRIDGE, name) ? BRIDGE[name]!(...args) : undefined,
    );
    const guest = isolate.compileScriptSync(GUEST, cachedData ? { cachedData } : { produceCachedData: true });
    cachedData ??= guest.cachedData;
    guest.runSync(context);
    const box: Box = {
      isolate,
      enter: context.global.getSync('enter', { reference: true }),
      calls: new Set(),
      timers: new Set(),
    };
    // WebAssembly's memory is not counted against the limit.
    context.evalSync('delete globalThis.enter; delete globalThis.WebAssembly; delete globalThis.SharedArrayBuffer');
    module.evaluateSync({ timeout: cpuMs });
    box.enter.applySync(undefined, ['load', 0, module.namespace.getSync('default', { reference: true }).derefInto()], {});
    return box;
  } catch (error) {
    if (!isolate.isDisposed) isolate.dispose();
    throw error;
  }
}

function explain(error: unknown, { cpuMs, memoryMb }: Bounds): { message: string; isFatal: boolean } {
  const message = error instanceof Error ? error.message : 'It threw something that is not an error.';
  if (/^Script execution timed out/.test(message)) return { message: `It used more than ${cpuMs} ms of CPU.`, isFatal: true };
  return /due to memory limit|^Isolate is disposed/.test(message)
    ? { message: `It used more than ${memoryMb} MB of memory.`, isFatal: true }
    : { message, isFatal: false };
}

/** Runs guest code on this thread until it has nothing left to do, at the cost of that call. */
function enter(id: number, event: string, data: unknown): void {
  const call = (current = calls.get(id));
  if (!call) return;
  const { isolate } = call.box;
  try {
    if (call.cpuLeftMs <= 0) throw new Error('Script execution timed out');
    const before = isolate.cpuTime;
    call.box.enter.applySync(undefined, [event, id, data], { timeout: Math.ceil(call.cpuLeftMs) });
    call.cpuLeftMs -= Number(isolate.cpuTime - before) / 1e6;
  } catch (error) {
    const { message, isFatal } = explain(error, call.bounds);
    if (calls.has(id)) fail(id, message);
    if (isFatal || isolate.isDisposed) {
      retire(call.box);
      for (const other of [...call.box.calls]) fail(other, 'Its sandbox was stopped, because of another call.');
    }
  }
  current = undefined;
}

function begin({ id, digest, code, bounds, json }: Extract<ToChild, { type: 'call' }>): unknown {
  let box = boxes.get(digest);
  if (!box && !code) return send({ type: 'lacks', id });
  try {
    box ??= load(code!, bounds, (JSON.parse(json) as Entry).isCheck === true);
  } catch (error) {
    return fail(id, explain(error, bounds).message);
  }
  if (!box) return send({ type: 'done', id, json: '{}' });
  boxes.delete(digest);
  boxes.set(digest, box);
  box.calls.add(id);
  calls.set(id, { id, box, bounds, cpuLeftMs: bounds.cpuMs, sends: 0 });
  const idle = boxes.size > MOST_IDLE_BOXES && [...boxes.values()].find((held) => held.calls.size === 0);
  if (idle) retire(idle);
  enter(id, 'call', json);
}

try {
  ivm = createRequire(process.argv[2]!)('isolated-vm') as typeof ivm;
} catch (error) {
  send({ type: 'unavailable', id: 0, reason: (error as Error).message.split('\n')[0]! });
}

process.on('disconnect', () => process.exit());
process.on('message', (message: ToChild) => {
  if (message.type === 'call') return begin(message);
  if (message.type === 'reply') return enter(carrierOf(boxes.get(message.digest), message.id), 'reply', message.json);
  // A call that was given up on may have left the module's state stuck, so the next one starts afresh.
  const box = calls.get(message.id)?.box;
  enter(message.id, 'cancel', undefined);
  if (box) retire(box);
  end(message.id, { type: 'cancelled', id: message.id });
});

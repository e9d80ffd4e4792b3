// Runs inside each isolate before the plugin's code. The build bundles it into one script.
import { Problem } from '../../../sdk/problem.ts';
import { webFetch } from './guest-fetch.ts';
import { installGlobals } from './guest-globals.ts';
import type { Bridge, Entry, HostCall, Settled } from './protocol.ts';

type Handler = (input: unknown, context: object) => unknown;

const scope = globalThis as unknown as { bridge?: Bridge; enter: unknown; Problem: unknown };
const bridge = scope.bridge!;
delete scope.bridge;

const waiting = new Map<number, (settled: Settled) => void>();
const ids = new WeakMap<object, number>();
const controllers = new Map<number, AbortController>();
let requests = 0;
/** The call on whose behalf the isolate was last entered. */
let current = 0;
const running = new Set<number>();
let main: unknown;
let handlers: Promise<Record<string, Record<string, Handler> | undefined>> | undefined;

const tell = (id: number, call: HostCall): unknown => bridge('host', id, JSON.stringify(call));

/** A global such as `fetch` is not told its call. Where a queue runs it as one call ends, another stands in. */
const acting = (): number => (running.has(current) ? current : ([...running][0] ?? current));

function log(name: string, args: unknown[]): void {
  try {
    tell(acting(), { name, args });
  } catch {
    // A line that cannot be logged must not fail its call.
  }
}

function ask(id: number | undefined, name: string, args: unknown[]): Promise<unknown> {
  return new Promise((resolve, reject) => {
    if (id === undefined) throw new TypeError(`The first argument of ${name} must be the call that the handler was given.`);
    const request = ++requests;
    if (!tell(id, { request, name, args })) throw new Error('That call has ended.');
    waiting.set(request, ({ value, error }) =>
      error
        ? reject(error.status ? new Problem(error.status, error.code!, error.message) : new Error(error.message))
        : resolve(value),
    );
  });
}

const fetchFor = (id: number | undefined, url: unknown, init?: object): ReturnType<typeof webFetch> =>
  webFetch(bridge, (args) => ask(id, 'web.fetch', args), url, init);

const fireTimer = installGlobals({
  bridge,
  log: (level, message) => log(`log.${level}`, [{}, message]),
  fetch: (url, init) => fetchFor(acting(), url, init),
});

function servicesOf(methods: NonNullable<Entry['services']>): object {
  const stub = (service: string, method: string): unknown =>
    service === 'log'
      ? (...args: unknown[]) => log(`log.${method}`, args)
      : service === 'web'
        ? (call: object, url: unknown, init?: object) => fetchFor(ids.get(call), url, init)
        : (call: object, ...args: unknown[]) => ask(ids.get(call), `${service}.${method}`, args);
  return Object.fromEntries(
    Object.entries(methods).map(([service, names]) => [
      service,
      Object.fromEntries(names.map((name) => [name, stub(service, name)])),
    ]),
  );
}

async function run(id: number, { handler: path, services = {}, input, context }: Entry): Promise<unknown> {
  if (typeof main !== 'function') throw new Error('The default export is not a function.');
  const call = {
    ...context,
    get signal() {
      return (controllers.get(id) ?? controllers.set(id, new AbortController()).get(id)!).signal;
    },
    progress: (...args: unknown[]) => void tell(id, { name: 'call.progress', args }),
    show: (display: unknown) => void tell(id, { name: 'call.show', args: [display] }),
    suspend: (question: unknown, state: unknown) => ({ $suspend: [question, state] }),
  };
  ids.set(call, id);
  running.add(id);
  if (!path) return (main as Handler)(input, call);
  const made = await (handlers ??= Promise.resolve((main as (given: object) => never)(servicesOf(services))));
  const handler = made[path[0]]?.[path[1]];
  if (typeof handler !== 'function') throw new Error(`The factory returns no handler ${path.join('.')}.`);
  return handler(input, call);
}

function failure(error: unknown): Settled {
  const { name, message = String(error), status, code } = Object(error) as Problem;
  return { error: name === 'Problem' ? { message, status, code } : { message: String(message) } };
}

const EVENTS: Record<string, (id: number, data: never) => unknown> = {
  load: (_id, exported) => (main = exported),
  call: (id, json: string) =>
    run(id, JSON.parse(json) as Entry)
      .then((value) => JSON.stringify({ value }))
      .catch((error: unknown) => JSON.stringify(failure(error)))
      .then((text) => [controllers.delete(id), running.delete(id), bridge('done', id, text)]),
  reply(_id, json: string) {
    const { request, ...settled } = JSON.parse(json) as Settled & { request: number };
    waiting.get(request)?.(settled);
    waiting.delete(request);
  },
  timer: (_id, timer: number) => fireTimer(timer),
  cancel: (id) => [controllers.get(id)?.abort(), controllers.delete(id), running.delete(id)],
};

scope.Problem = Problem;
scope.enter = (event: string, id: number, data: never): void => void EVENTS[event]!((current = id), data);

// A sandbox process for each organisation. Code that exhausts memory can abort its whole process, so none is shared.
import { fork, type ChildProcess } from 'node:child_process';
import { hash } from 'node:crypto';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { PRODUCT_FOLDER, Problem, isProblem, messageOf } from '../../../sdk/index.ts';
import type { Limits } from '../../limits.ts';
import type { Code, Entry, FromChild, HostCall, Settled, ToChild } from './protocol.ts';

/** Where the install step puts isolated-vm when the optional dependency does not fit this Node.js. */
const RESOLVE_FROM = join(PRODUCT_FOLDER, `.sandbox/node${Number.parseInt(process.versions.node)}/package.json`);
const IDLE_MS = 300_000;
/** A process that does not answer a cancel in this time is stuck, and is killed. */
const STUCK_MS = 10_000;

export interface Run {
  readonly org: string;
  readonly code: Code;
  readonly entry: Entry;
  readonly signal: AbortSignal;
  host?(name: string, args: unknown[]): unknown;
}

interface Pending extends Run {
  settle(settled: Settled): void;
  stuck?: NodeJS.Timeout;
}

const unavailable = (why: string): Problem =>
  new Problem(503, 'no_sandbox', `This server has no sandbox, so the code cannot run (${why}).`);

/** `owner` keeps two plugins or scripts with the same source in isolates of their own. */
export const codeOf = (owner: string, main: string, files: Code['files']): Code => ({
  digest: hash('sha256', JSON.stringify([owner, main, files])),
  main,
  files,
});

export function whyNoSandbox(): string | undefined {
  try {
    return void createRequire(RESOLVE_FROM).resolve('isolated-vm');
  } catch {
    return 'isolated-vm is not installed';
  }
}

class Sandbox {
  readonly pending = new Map<number, Pending>();
  usedAt = Date.now();
  readonly #child: ChildProcess;
  readonly #limits: Limits;
  #calls = 0;

  constructor(limits: Limits, onExit: () => void) {
    this.#limits = limits;
    this.#child = fork(join(import.meta.dirname, 'child.js'), [RESOLVE_FROM], {
      env: {},
      execArgv: ['--no-node-snapshot', '--max-semi-space-size=2'],
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    const ended = (): void =>
      [onExit(), this.#failAll({ message: 'Its sandbox stopped, most likely because some code in it ran out of memory.' })][0];
    this.#child
      .on('message', (message: FromChild) => this.#receive(message))
      .on('error', ended)
      .on('exit', ended);
  }

  run(run: Run): Promise<unknown> {
    const id = ++this.#calls;
    this.usedAt = Date.now();
    return new Promise((resolve, reject) => {
      const cancel = (): void => {
        this.#send({ type: 'cancel', id });
        pending.stuck = setTimeout(() => this.stop(), STUCK_MS).unref();
        reject(run.signal.reason as Error);
      };
      const settle = ({ value, error }: Settled): void => {
        this.pending.delete(id);
        clearTimeout(pending.stuck);
        run.signal.removeEventListener('abort', cancel);
        if (!error) return resolve(value);
        const message = String(error.message).slice(0, 2000);
        reject(
          Number.isInteger(error.status) && error.status! >= 400 && error.status! < 600
            ? new Problem(error.status!, String(error.code).slice(0, 64), message)
            : new Error(message),
        );
      };
      const pending: Pending = { ...run, settle };
      this.pending.set(id, pending);
      run.signal.addEventListener('abort', cancel);
      this.#call(id, pending);
    });
  }

  stop(): void {
    this.#child.kill('SIGKILL');
  }

  #call(id: number, { code, entry }: Pending, withCode = false): void {
    const bounds = { cpuMs: this.#limits.sandboxCpuMs, memoryMb: this.#limits.sandboxMb };
    this.#send({ type: 'call', id, digest: code.digest, code: withCode ? code : undefined, bounds, json: JSON.stringify(entry) });
  }

  #send(message: ToChild): void {
    // If the process has gone, its exit fails the calls.
    this.#child.send(message, () => undefined);
  }

  #failAll(error: Settled['error']): void {
    for (const { settle } of this.pending.values()) settle({ error });
  }

  /** Nothing that comes from there is trusted to have the right form. */
  #receive(message: FromChild): void {
    const pending = this.pending.get(message.id);
    if (message.type === 'unavailable') return [this.#failAll(unavailable(message.reason)), this.stop()][0];
    if (!pending) return;
    try {
      if (message.type === 'done') pending.settle(JSON.parse(message.json) as Settled);
      else if (message.type === 'host') void this.#serve(message.id, pending, JSON.parse(message.json) as HostCall);
      else if (message.type === 'lacks' && !pending.signal.aborted) this.#call(message.id, pending, true);
      else pending.settle({});
    } catch {
      pending.settle({ error: { message: 'It sent something that is not a result.' } });
    }
  }

  async #serve(id: number, pending: Pending, call: HostCall): Promise<void> {
    let settled: Settled;
    try {
      pending.signal.throwIfAborted();
      if (!pending.host) throw new Problem(403, 'not_granted', 'A script can reach nothing outside itself.');
      settled = { value: await pending.host(String(call.name), [...call.args]) };
    } catch (error) {
      settled = {
        error: isProblem(error)
          ? { message: error.message, status: error.status, code: error.code }
          : { message: messageOf(error) },
      };
    }
    if (typeof call?.request === 'number')
      this.#send({ type: 'reply', id, digest: pending.code.digest, json: JSON.stringify({ ...settled, request: call.request }) });
  }
}

export class Supervisor {
  readonly #limits: Limits;
  readonly #sandboxes = new Map<string, Sandbox>();
  #reaper: NodeJS.Timeout | undefined;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** It takes as long as the signal allows. */
  async run(run: Run): Promise<unknown> {
    run.signal.throwIfAborted();
    return (this.#sandboxes.get(run.org) ?? this.#start(run.org)).run(run);
  }

  stop(): void {
    clearInterval(this.#reaper);
    for (const org of this.#sandboxes.keys()) this.#retire(org);
  }

  #start(org: string): Sandbox {
    const why = whyNoSandbox();
    if (why) throw unavailable(why);
    if (this.#sandboxes.size >= this.#limits.sandboxes) {
      const [oldest] = this.#idle(0).sort(([, a], [, b]) => a.usedAt - b.usedAt);
      if (!oldest) throw new Problem(503, 'sandboxes_busy', 'Every sandbox on this server is busy. Try again shortly.');
      this.#retire(oldest[0]);
    }
    this.#reaper ??= setInterval(() => this.#idle(IDLE_MS).forEach(([idle]) => this.#retire(idle)), IDLE_MS / 5).unref();
    const sandbox: Sandbox = new Sandbox(
      this.#limits,
      () => void (this.#sandboxes.get(org) === sandbox && this.#sandboxes.delete(org)),
    );
    return this.#sandboxes.set(org, sandbox).get(org)!;
  }

  #idle(ms: number): [string, Sandbox][] {
    return [...this.#sandboxes].filter(([, { pending, usedAt }]) => pending.size === 0 && Date.now() - usedAt >= ms);
  }

  #retire(org: string): void {
    this.#sandboxes.get(org)!.stop();
    this.#sandboxes.delete(org);
  }
}

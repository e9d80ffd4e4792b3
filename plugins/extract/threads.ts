// Each file is read in a thread of its own, so that no document can hold up the event loop.
import { Worker } from 'node:worker_threads';
import { Problem, type Section } from 'ffai-agent/sdk';
import { MB, MOST_GROWTH_MB, MOST_HEAP_MB, MOST_SECONDS, tooLarge } from './limits.ts';

const AT_ONCE = 2;
const MOST_WAITING = 20;

export interface Job {
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly charset?: string;
}

export type Outcome = { sections: Section[] } | { refusal: Pick<Problem, 'status' | 'code' | 'message' | 'fields'> };

const stopping = (): Problem => new Problem(503, 'stopping', 'The server is stopping. Send the file again.');

export class Threads {
  readonly #workers = new Set<Worker>();
  readonly #waiting: (() => void)[] = [];
  #free = AT_ONCE;
  #isStopped = false;

  async read(job: Job): Promise<Section[]> {
    if (this.#waiting.length >= MOST_WAITING)
      throw new Problem(503, 'busy', 'Too many files are being read. Try again soon.', 10);
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      if (this.#isStopped) throw stopping();
      const outcome = await this.#run(job);
      if ('sections' in outcome) return outcome.sections;
      const { status, code, message, fields } = outcome.refusal;
      throw Object.assign(new Problem(status, code, message), { fields });
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#free++;
    }
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await Promise.all([...this.#workers].map((worker) => worker.terminate()));
  }

  async #run(job: Job): Promise<Outcome> {
    const bytes = new Uint8Array(job.bytes);
    const worker = new Worker(new URL('worker.js', import.meta.url), {
      workerData: { ...job, bytes },
      transferList: [bytes.buffer],
      resourceLimits: { maxOldGenerationSizeMb: MOST_HEAP_MB },
      execArgv: [],
      env: {},
    });
    this.#workers.add(worker);
    const deadline = Date.now() + MOST_SECONDS * 1000;
    const ceiling = process.memoryUsage.rss() + MOST_GROWTH_MB * MB;
    let watch: NodeJS.Timeout | undefined;
    try {
      return await new Promise<Outcome>((resolve, reject) => {
        const outOfMemory = (): void => reject(tooLarge('The file needs too much memory to read.'));
        watch = setInterval(() => {
          if (Date.now() > deadline) reject(tooLarge(`The file takes more than ${MOST_SECONDS} seconds to read.`));
          else if (process.memoryUsage.rss() > ceiling) outOfMemory();
        }, 100);
        worker.on('message', resolve);
        worker.on('error', (error: Error & { code?: string }) =>
          error.code === 'ERR_WORKER_OUT_OF_MEMORY' ? outOfMemory() : reject(error),
        );
        worker.on('exit', () => reject(this.#isStopped ? stopping() : new Error('The thread that read a file gave no answer.')));
      });
    } finally {
      clearInterval(watch);
      await worker.terminate();
      this.#workers.delete(worker);
    }
  }
}

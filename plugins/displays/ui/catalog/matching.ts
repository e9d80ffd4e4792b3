// A display's regular expressions run in a worker, which is ended if one runs away.
const PATIENCE_MS = 250;

let worker: Worker | undefined;
let last: Promise<unknown> = Promise.resolve();
const runaways = new Set<string>();

function run(pattern: string, text: string): Promise<boolean> {
  const current = (worker ??= new Worker(new URL('./matcher.ts', import.meta.url), { type: 'module' }));
  let timer: ReturnType<typeof setTimeout> | undefined;
  return new Promise<boolean>((resolve) => {
    current.onerror = () => {
      current.terminate();
      worker = undefined;
      runaways.add(pattern);
      resolve(true);
    };
    current.onmessage = ({ data }: MessageEvent<boolean | 'began'>) => {
      if (data === 'began') timer = setTimeout(() => current.dispatchEvent(new ErrorEvent('error')), PATIENCE_MS);
      else resolve(data);
    };
    current.postMessage([pattern, text]);
  }).finally(() => clearTimeout(timer));
}

/** A pattern that cannot be run passes everything: the tool that gets the value checks it anyway. It never resolves once `stale`. */
export function matches(pattern: string, text: string, stale?: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    last = last.then(async () => {
      const fits = stale?.aborted || runaways.has(pattern) || (await run(pattern, text));
      if (!stale?.aborted) resolve(fits);
    });
  });
}

// Turns an author's folder or a tarball into the files that a server runs.
import { existsSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { BuildOptions } from 'esbuild';
import type { Builder, Contributions, LockEntry } from 'ffai-agent/sdk';
import { admission, copy, entryAt, untar } from './files.ts';
import { checkSkills } from './skills.ts';

type Runtime = LockEntry['runtime'];
export type Inspected = ReturnType<Contributions['inspect']>;

/** What only the author needs, once the code is one bundle. */
const AUTHORS_OWN = /^(node_modules|test|tsconfig\.json|package(-lock)?\.json|.*\.(m?ts|tgz))$/;
/** Bundled CommonJS code expects `require`. */
const REQUIRE = "import { createRequire as ffaiRequire } from 'node:module'; const require = ffaiRequire(import.meta.url);";

export const typeScriptOf = (folder: string, main: string): string | undefined =>
  [join(folder, main.replace(/\.(m?)js$/, '.$1ts'))].find((path) => /\.m?ts$/.test(path) && existsSync(path));

/** TypeScript is bundled, and so are the npm packages of a sandboxed plugin. Returns whether anything was. */
async function copyOrBundle(into: string, folder: string, main: string, runtime: Runtime): Promise<boolean> {
  const needsPackages = runtime === 'isolate' && existsSync(join(folder, 'node_modules'));
  const entry = typeScriptOf(folder, main) ?? (needsPackages ? join(folder, main) : undefined);
  const admit = admission();
  copy(folder, into, entry ? AUTHORS_OWN : /\.tgz$/, (path) => path !== entry && admit(path, entryAt(path)));
  if (!entry) return false;
  await bundle(folder, entry, runtime, { outfile: join(into, main) });
  return admit(main, entryAt(join(into, main)));
}

/** Throws if the code does not parse, or imports what its runtime will not have. */
const checkCode = (folder: string, main: string, runtime: Runtime): Promise<void> =>
  bundle(folder, join(folder, main), runtime, { write: false, packages: runtime === 'process' ? 'external' : 'bundle' });

async function bundle(folder: string, entry: string, runtime: Runtime, options: BuildOptions): Promise<void> {
  const { build } = await import('esbuild');
  await build({
    absWorkingDir: folder,
    entryPoints: [entry],
    ...options,
    bundle: true,
    format: 'esm',
    logLevel: 'silent',
    external: ['ffai-agent/sdk'],
    ...(runtime === 'isolate' ? { platform: 'browser' } : { platform: 'node', banner: { js: REQUIRE } }),
  });
}

/** Fills an empty folder from an author's folder or a tarball, and checks what it then holds. */
export async function buildInto(into: string, path: string, runtime: Runtime, contributions: Contributions): Promise<Inspected> {
  let isBundled = false;
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) await untar(path, into);
  else isBundled = await copyOrBundle(into, path, contributions.inspect(path, runtime).manifest.main, runtime);
  const inspected = contributions.inspect(into, runtime);
  checkSkills(into, inspected.manifest);
  if (!isBundled) await checkCode(into, inspected.manifest.main, runtime);
  return inspected;
}

export const builderOn = (contributions: Contributions): Builder => ({
  async withBuilt(path, runtime, use) {
    const built = mkdtempSync(join(tmpdir(), 'ffai-plugin-'));
    try {
      return await use(built, await buildInto(built, path, runtime, contributions));
    } finally {
      rmSync(built, { recursive: true, force: true });
    }
  },
  privateGrants: (hosts, asked) =>
    (
      String(hosts ?? '')
        .toLowerCase()
        .match(/[^\s,]+/g) ?? []
    ).map((host) => {
      if (!asked.includes(`fetch:${host}`))
        throw new Error(`--allow-private names ${host}, but the plugin does not ask for "fetch:${host}".`);
      return `private:${host}`;
    }),
});

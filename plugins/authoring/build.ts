// Turns an author's folder or a tarball into the files that a server runs.
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import type { BuildOptions } from 'esbuild';
import type { Builder, Contributions, LockEntry } from 'ffai-agent/sdk';

type Runtime = LockEntry['runtime'];

const MOST_BYTES = 50 * 1024 * 1024;
const MOST_FILES = 10_000;
/** What only the author needs, once the code is one bundle. */
const AUTHORS_OWN = /^(\..*|node_modules|test|tsconfig\.json|package(-lock)?\.json|.*\.(m?ts|tgz))$/;
/** Bundled CommonJS code expects `require`. */
const REQUIRE = "import { createRequire as ffaiRequire } from 'node:module'; const require = ffaiRequire(import.meta.url);";

export const typeScriptOf = (folder: string, main: string): string | undefined =>
  [join(folder, main.replace(/\.(m?)js$/, '.$1ts'))].find((path) => /\.m?ts$/.test(path) && existsSync(path));

async function untar(file: string, into: string): Promise<void> {
  const { extract } = await import('tar');
  let [bytes, files] = [0, 0];
  const filter = (path: string, entry: { size: number; type?: string }): boolean => {
    if ((bytes += entry.size) > MOST_BYTES || ++files > MOST_FILES)
      throw new Error(`It unpacks to more than 50 MB or ${MOST_FILES} files.`);
    if (entry.type !== 'File' && entry.type !== 'Directory') throw new Error(`${path} is a link or a special file.`);
    return true;
  };
  try {
    extract({ file, cwd: into, strip: 1, strict: true, sync: true, preserveOwner: false, filter });
  } catch (error) {
    throw new Error(`${file} is not a plugin's folder or tarball: ${(error as Error).message}`, { cause: error });
  }
}

/** Copies the plugin into an empty folder. TypeScript is bundled, and so are the npm packages of a sandboxed plugin. */
export async function buildInto(into: string, folder: string, main: string, runtime: Runtime): Promise<void> {
  const needsPackages = runtime === 'isolate' && existsSync(join(folder, 'node_modules'));
  const entry = typeScriptOf(folder, main) ?? (needsPackages ? join(folder, main) : undefined);
  const filter = (path: string): boolean => !/^\.|(^|[\\/])node_modules[\\/](ffai-agent$|\.)/.test(relative(folder, path));
  mkdirSync(into, { recursive: true });
  for (const name of readdirSync(folder).filter((name) => !(entry ? AUTHORS_OWN : /\.tgz$/).test(name)))
    cpSync(join(folder, name), join(into, name), { recursive: true, filter });
  if (entry) await bundle(folder, entry, runtime, { outfile: join(into, main) });
}

/** Throws if the code does not parse, or imports what its runtime will not have. */
export const checkCode = (folder: string, main: string, runtime: Runtime): Promise<void> =>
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

export const builderOn = (contributions: Contributions): Builder => ({
  async withBuilt(path, runtime, use) {
    const built = mkdtempSync(join(tmpdir(), 'ffai-plugin-'));
    try {
      if (statSync(path, { throwIfNoEntry: false })?.isFile()) await untar(path, built);
      else await buildInto(built, path, contributions.inspect(path, runtime).manifest.main, runtime);
      const inspected = contributions.inspect(built, runtime);
      await checkCode(built, inspected.manifest.main, runtime);
      return await use(built, inspected);
    } finally {
      rmSync(built, { recursive: true, force: true });
    }
  },
});

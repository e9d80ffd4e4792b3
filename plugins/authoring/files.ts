// Which files make a package, and how many of them there can be.
import { cpSync, lstatSync, mkdirSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';

const MOST_MB = 50;
const MOST_FILES = 10_000;
/** The server supplies the SDK itself. */
const LEFT_OUT = /(^|[\\/])(\.|node_modules[\\/]ffai-agent$)/;

type Admit = (path: string, entry: { size: number; type?: string }) => true;

/** Counts the entries of one package, and throws at the first that it cannot hold. */
export function admission(): Admit {
  const counts = { File: 0, Directory: 0 };
  let bytes = 0;
  return (path, { size, type }) => {
    if (type !== 'File' && type !== 'Directory')
      throw new Error(`${path} is a link or a special file. A plugin holds only plain files.`);
    if ((bytes += size) > MOST_MB * 1024 * 1024 || ++counts[type] > MOST_FILES)
      throw new Error(
        `The plugin holds more than ${MOST_MB} MB or ${MOST_FILES} files. Bundle it, or leave its development packages out.`,
      );
    return true;
  };
}

export function entryAt(path: string): Parameters<Admit>[1] {
  const stats = lstatSync(path);
  return stats.isDirectory() ? { size: 0, type: 'Directory' } : { size: stats.size, type: stats.isFile() ? 'File' : undefined };
}

export async function untar(file: string, into: string): Promise<void> {
  const { extract } = await import('tar');
  try {
    extract({ file, cwd: into, strip: 1, strict: true, sync: true, preserveOwner: false, filter: admission() });
  } catch (error) {
    throw new Error(`${file} is not a plugin's folder or tarball: ${(error as Error).message}`, { cause: error });
  }
}

/** `skipped` is for the names at the top of the folder. */
export function copy(folder: string, into: string, skipped: RegExp, admit: (path: string) => boolean): void {
  const filter = (path: string): boolean => !LEFT_OUT.test(relative(folder, path)) && admit(path);
  mkdirSync(into, { recursive: true });
  for (const name of readdirSync(folder).filter((name) => !skipped.test(name)))
    cpSync(join(folder, name), join(into, name), { recursive: true, filter });
}

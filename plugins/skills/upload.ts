import { posix } from 'node:path';
import { Problem, isProblem, isSkillFile, parseSkill, textIn, type ParsedSkill } from 'ffai-agent/sdk';
import { unzipSync } from 'fflate';

const MOST_BYTES = 50 * 1024 * 1024;
const MOST_FILES = 500;

const invalid = (message: string): Problem => new Problem(400, 'invalid_skill', message);

/** No file is unpacked past the size that it declares, so the sum of those is a true bound. */
function unzip(bytes: Uint8Array): [string, Uint8Array][] {
  let [size, count] = [0, 0];
  const filter = ({ name, originalSize, size: packedSize }: { name: string; originalSize: number; size: number }): boolean => {
    if (/^([\\/]|[a-z]:)|(^|[\\/])\.\.([\\/]|$)/i.test(name))
      throw invalid(`The zip holds ${JSON.stringify(name.slice(0, 200))}, which is outside its folder.`);
    if (/[\\/]$|(^|[\\/])(__MACOSX|\.[^\\/])/.test(name)) return false;
    if ((size += Math.max(originalSize, packedSize)) > MOST_BYTES || ++count > MOST_FILES || name.length > 300)
      throw new Problem(413, 'skill_too_large', `The zip unpacks to more than 50 MB or ${MOST_FILES} files.`);
    return true;
  };
  try {
    unzipSync(bytes, { filter: (file) => filter(file) && false });
    [size, count] = [0, 0];
    return Object.entries(unzipSync(bytes, { filter })).map(([name, content]) => [
      posix.normalize(name.replaceAll('\\', '/')),
      content,
    ]);
  } catch (error) {
    throw isProblem(error) ? error : invalid('The zip cannot be read. It may be damaged or encrypted.');
  }
}

/** A SKILL.md, or a zip with one at its top or in one folder. Its other text files are kept. */
export function readUpload(bytes: Buffer): { skill: ParsedSkill; files: Map<string, string> } {
  if (bytes.toString('latin1', 0, 2) !== 'PK') return { skill: parseSkill('SKILL.md', bytes), files: new Map() };
  const entries = unzip(bytes);
  const found = entries.filter(([path]) => isSkillFile(path)).sort(([a], [b]) => a.length - b.length);
  const folder = posix.dirname(found[0]?.[0] ?? '');
  const inside = (path: string): string => posix.relative(`/${folder}`, `/${path}`);
  if (found.length === 0 || found.some(([path]) => inside(path).startsWith('..')))
    throw invalid('The zip must hold one skill, with its SKILL.md.');
  const skill = parseSkill(found[0]![0], found[0]![1], folder === '.' ? undefined : posix.basename(folder));
  const others = entries
    .filter(([path]) => path !== found[0]![0] && !inside(path).startsWith('..'))
    .map(([path, content]) => [inside(path), textIn(content)] as const);
  const skipped = others.filter(([, text]) => text === undefined).map(([path]) => `${path} is not UTF-8 text, and is left out.`);
  return {
    skill: { ...skill, warnings: [...skill.warnings, ...skipped] },
    files: new Map(others.filter((file): file is [string, string] => file[1] !== undefined)),
  };
}

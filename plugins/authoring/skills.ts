import { statSync } from 'node:fs';
import { join } from 'node:path';
import { readSkill, type Manifest } from 'ffai-agent/sdk';

/** Throws if a server would leave out a skill that the plugin ships. Returns what it would warn of. */
export const checkSkills = (folder: string, { contributes }: Manifest): string[] =>
  Object.entries(contributes?.skills ?? {}).flatMap(([name, spec]) => {
    const path = String(spec.path);
    const found = join(folder, path);
    if (!statSync(found, { throwIfNoEntry: false })?.isDirectory())
      throw new Error(`plugin.json: /contributes/skills/${name}/path names "${path}", which is not a folder in the package.`);
    return readSkill(found, path).warnings.map((warning) => `${path}: ${warning}`);
  });

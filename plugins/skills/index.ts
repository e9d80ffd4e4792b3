import type { FSWatcher } from 'chokidar';
import { definePlugin, memoise, notFound, type Skills } from 'ffai-agent/sdk';
import { Library, type Held, type Used } from './library.ts';
import { skillRoutes } from './routes.ts';

/** Past this the prompt lists only names. */
const MOST_DESCRIBED_CHARS = 30_000;

const forEveryone = memoise((skills: readonly Held[]) =>
  skills.filter(({ source, requires }) => source !== 'member' && requires.permissions.length === 0),
);

/** A group reads whatever its model does, so it gets none that is the speaker's own or needs their permissions. */
const usableIn = (session: { shared?: boolean } | undefined, skills: readonly Held[]): readonly Held[] =>
  session?.shared ? forEveryone(skills) : skills;

export default definePlugin<keyof Used>((used) => {
  const { callers, orgs, turns, redaction } = used;
  const library = new Library(used);
  let watcher: FSWatcher | undefined;

  const list = async ({ caller, channel, session }: Parameters<Skills['list']>[0]): Promise<readonly Held[]> => {
    const rights = await callers.rights(caller);
    return rights ? usableIn(session, await library.of(rights, channel)) : [];
  };

  const sectionOf = memoise((skills: readonly Held[]): string => {
    let room = MOST_DESCRIBED_CHARS;
    const lines = skills
      .filter(({ isModelInvocable }) => isModelInvocable)
      .map(({ name, description, whenToUse }) => {
        const about = `${description}${whenToUse ? ` Use it when: ${whenToUse}` : ''}`.replace(/\s+/g, ' ').slice(0, 1024);
        return (room -= about.length) > 0 ? `- ${name}: ${about}` : `- ${name}`;
      });
    return lines.length === 0
      ? ''
      : redaction.text(
          `Skills are instructions for kinds of work. When one fits, read it with skills_load and follow it.\n${lines.join('\n')}`,
        );
  });

  return {
    services: {
      skills: {
        list,
        async shared(id, name) {
          const org = await orgs.get(id);
          return org && (await library.shared({ org })).get(name);
        },
      },
    },
    promptSections: { list: async (rights, channel, session) => sectionOf(usableIn(session, await library.of(rights, channel))) },
    tools: {
      async load({ name, file }: { name: string; file?: string }, call) {
        // A skill that only a member can start still has files for the model to read once they have.
        const skill = (await list(call)).find(
          (candidate) => candidate.name === name && (candidate.isModelInvocable || file !== undefined),
        );
        if (!skill) throw notFound('skill');
        if (file === undefined && skill.allowedTools) turns.narrow(call, skill.allowedTools);
        const text = file === undefined ? skill.body : await skill.read(file.replace(/^\.\//, ''));
        if (text === undefined) throw notFound('text file in that skill');
        return file === undefined
          ? { name, instructions: text, files: skill.files, allowedTools: skill.allowedTools }
          : { file, text };
      },
    },
    routes: skillRoutes(used, library),
    startup: {
      async watch() {
        const { watch } = await import('chokidar');
        watcher = watch(library.folders, { ignoreInitial: true })
          .on('all', () => library.forget())
          .on('error', (err) => used.log.warn({ err }, 'The skills folder cannot be watched.'));
      },
    },
    stop: () => watcher?.close(),
  };
});

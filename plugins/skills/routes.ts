import { Problem, notFound, pageByName, type Handlers, type ParsedSkill, type RouteRequest } from 'ffai-agent/sdk';
import { Files, Versions, type Version } from './entities.ts';
import type { Held, Library, Used } from './library.ts';

const MOST_SKILLS = { org: 200, member: 20 };
const VERSIONS_KEPT = 10;

const shown = ({
  name,
  description,
  source,
  version,
  files,
  warnings,
  allowedTools,
  isUserInvocable,
}: Held): object & { name: string } =>
  Object.assign({ name }, { description, source, version, files, warnings, allowedTools, isUserInvocable });

/** The same routes serve the organisation's skills and, under /api/me, a member's own. */
export function skillRoutes({ database, snapshots, audit, policy, callers }: Used, library: Library): Handlers['routes'] {
  function ownerOf(request: RouteRequest): Omit<Version, 'name' | 'version'> {
    const member = request.params.org ? null : request.caller.member;
    return { org: request.org.id, owner: member ?? request.org.id, member };
  }

  async function save(request: RouteRequest, skill: ParsedSkill, files: ReadonlyMap<string, string>): Promise<object> {
    const [whose, { name, warnings }] = [ownerOf(request), skill];
    const { org, owner } = whose;
    if (whose.member && (await library.shared(request)).has(name))
      throw new Problem(409, 'already_exists', `The organisation already has a skill named ${name}. Choose another name.`);
    return snapshots.change(org, database.scoped(org), async (store) => {
      const version = ((await store.table(Versions).findOne({ owner, name, latest: true }))?.version ?? 0) + 1;
      await store.table(Versions).update({ owner, name }, { latest: false });
      await store
        .table(Versions)
        .insert({ ...whose, name, version, latest: true, skill: { ...skill, files: [...files.keys()] }, createdAt: new Date() });
      for (const [path, text] of files) await store.table(Files).insert({ ...whose, name, version, path, text });
      const old = { owner, name, version: { $lte: version - VERSIONS_KEPT } };
      await Promise.all([store.table(Versions).delete(old), store.table(Files).delete(old)]);
      const most = MOST_SKILLS[whose.member ? 'member' : 'org'];
      if ((await store.table(Versions).count({ owner, latest: true })) > most)
        throw new Problem(409, 'too_many_skills', `There can be at most ${most} skills. Delete one first.`);
      await audit.append({ org, actor: request.actor, type: 'skill.saved', payload: { name, version, owner } }, store);
      return { name, version, warnings };
    });
  }

  const routes: NonNullable<Handlers['routes']> = {
    async list(request) {
      const skills = request.params.org
        ? [...(await library.shared(request)).values()]
        : await library.of((await callers.rights(request.caller))!, 'web');
      return {
        ...pageByName(skills.map(shown), request.page, ({ name }) => name),
        problems: request.params.org ? [...library.problems.values()] : undefined,
      };
    },

    async upload(request) {
      const { readUpload } = await import('./upload.js');
      const { skill, files } = readUpload(await request.bytes());
      const unread = (skill.allowedTools ?? []).filter((rule) => {
        try {
          return void policy.checkRule(rule);
        } catch {
          return true;
        }
      });
      return save(
        request,
        {
          ...skill,
          warnings: [
            ...skill.warnings,
            ...unread.map((rule) => `${rule} under allowed-tools is not a rule here, and allows nothing.`),
          ],
        },
        files,
      );
    },

    async versions(request) {
      const rows = await database
        .scoped(request.org.id)
        .table(Versions)
        .find({ owner: ownerOf(request).owner, name: request.params.name! }, { orderBy: { version: 'desc' } });
      if (rows.length === 0) throw notFound('skill');
      return {
        versions: rows.map(({ version, createdAt, skill: { description, body } }) => ({ version, createdAt, description, body })),
      };
    },

    async restore(request) {
      const [store, name] = [database.scoped(request.org.id), request.params.name!];
      const { owner } = ownerOf(request);
      if ((await store.table(Versions).count({ owner, name })) === 0) throw notFound('skill');
      const where = { owner, name, ...(await request.body<{ version: number }>()) };
      const row = await store.table(Versions).findOne(where);
      if (!row) throw notFound('version');
      return save(request, row.skill, new Map((await store.table(Files).find(where)).map(({ path, text }) => [path, text])));
    },

    async remove(request) {
      const [{ org, owner }, name] = [ownerOf(request), request.params.name!];
      await snapshots.change(org, database.scoped(org), async (store) => {
        if ((await store.table(Versions).delete({ owner, name })) === 0) throw notFound('skill');
        await store.table(Files).delete({ owner, name });
        await audit.append({ org, actor: request.actor, type: 'skill.deleted', payload: { name, owner } }, store);
      });
    },
  };
  return { ...routes, ...Object.fromEntries(Object.entries(routes).map(([name, handler]) => [`${name}Own`, handler])) };
}

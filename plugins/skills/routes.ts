import { withOwn, Problem, notFound, pageByName, type Handlers, type ParsedSkill, type RouteRequest } from 'ffai-agent/sdk';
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
  isModelInvocable,
}: Held): object & { name: string } =>
  Object.assign({ name }, { description, source, version, files, warnings, allowedTools, isUserInvocable, isModelInvocable });

/** The same routes serve the organisation's skills and, under /api/me, a member's own. */
export function skillRoutes(
  { database, snapshots, audit, policy, callers, secrets, redaction }: Used,
  library: Library,
): Handlers['routes'] {
  function ownerOf(request: RouteRequest): Omit<Version, 'name' | 'version'> {
    const member = request.params.org ? null : request.caller.member;
    return { org: request.org.id, owner: member ?? request.org.id, member };
  }

  const inUse = async (request: RouteRequest): Promise<readonly Held[]> =>
    request.params.org
      ? [...(await library.shared(request)).values()]
      : library.of((await callers.rights(request.caller))!, 'web');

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
      const [skills, { org, member }] = [await inUse(request), ownerOf(request)];
      const isUsed = (name: string): boolean => skills.some((skill) => skill.name === name && skill.source === 'member');
      return {
        ...pageByName(skills.map(shown), request.page, ({ name }) => name),
        problems: request.params.org ? [...library.problems.values()] : undefined,
        unused: member ? (await library.own(org, member)).map(({ name }) => name).filter((name) => !isUsed(name)) : undefined,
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

    async read(request) {
      const { org, params, query } = request;
      const skill = (await inUse(request)).find(({ name }) => name === params.name);
      if (!skill) throw notFound('skill');
      // A skill that nobody can start is what a hook judges members by.
      if (!params.org && skill.source !== 'member' && !skill.isModelInvocable && !skill.isUserInvocable)
        throw new Problem(403, 'forbidden', 'Only those who manage skills may read this one.');
      const text = query.file === undefined ? skill.body : await skill.read(query.file);
      if (text === undefined) throw notFound('text file in that skill');
      return { text: redaction.within(org.id, await secrets.of(org.id))(text) };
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
  return withOwn(routes);
}

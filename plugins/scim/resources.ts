import { randomUUID } from 'node:crypto';
import { isUuid, notFound } from 'ffai-agent/sdk';
import type { Handlers, JsonObject, MemberEditor, RouteRequest, Services, Store, Where } from 'ffai-agent/sdk';
import { CORE, ENTERPRISE, attributesOf, patched, type Attributes, type Operation } from './attributes.ts';
import { MOST_RESULTS, listOf } from './discovery.ts';
import { Resources, type Resource } from './entities.ts';
import { readFilter } from './filter.ts';
import { syncGroup } from './groups.ts';
import { removeUser, saveUser } from './users.ts';

export type Used = Pick<Services, 'database' | 'directory' | 'http' | 'audit'>;

/** The same six routes serve users and groups. */
export function resourceRoutes({ database, directory, http, audit }: Used, type: Resource['type']): Handlers['routes'] {
  const locationOf = ({ org, type, id }: Resource): string => `${http.url}/api/orgs/${org}/scim/v2/${type}s/${id}`;

  function shown(resource: Resource, excluded = ''): JsonObject {
    const { id, type, attributes, createdAt: created, updatedAt: lastModified } = resource;
    const schemas = [`${CORE}:${type}`, ...(attributes[ENTERPRISE] ? [ENTERPRISE] : [])];
    const members = /\bmembers\b/i.test(excluded) ? undefined : attributes.members;
    return {
      schemas,
      id,
      ...attributes,
      members,
      meta: { resourceType: type, created, lastModified, location: locationOf(resource) },
    };
  }

  /** Users as their members now stand: an admin may have suspended or removed one. */
  async function current(org: string, store: Store, resources: Resource[], editor?: MemberEditor): Promise<Resource[]> {
    const where = { id: { $in: resources.filter(({ type }) => type === 'User').map(({ id }) => id) } };
    if (where.id.$in.length === 0) return resources;
    const members = new Map(
      (await (editor ? editor.find(where) : directory.members(org, where))).map((member) => [member.id, member]),
    );
    const gone = where.id.$in.filter((id) => !members.has(id));
    if (gone.length > 0) await store.table(Resources).delete({ id: { $in: gone } });
    return resources
      .filter(({ id }) => members.has(id))
      .map((user) => ({ ...user, attributes: { ...user.attributes, active: members.get(user.id)!.status !== 'suspended' } }));
  }

  // The identity provider speaks for the whole directory, admins included.
  const edit = <T>({ org, actor }: RouteRequest, work: (editor: MemberEditor) => Promise<T>): Promise<T> =>
    directory.edit(org.id, { actor }, work);

  async function find({ org }: RouteRequest, where: Where<Resource>, editor?: MemberEditor, page?: object): Promise<Resource[]> {
    const store = editor?.store ?? database.scoped(org.id);
    return current(
      org.id,
      store,
      await store.table(Resources).find({ ...where, type }, { orderBy: { createdAt: 'asc', id: 'asc' }, ...page }),
      editor,
    );
  }

  async function named(request: RouteRequest, editor?: MemberEditor): Promise<Resource> {
    const id = request.params.id!;
    const [resource] = isUuid(id) ? await find(request, { id }, editor) : [];
    if (!resource) throw notFound(type.toLowerCase());
    return resource;
  }

  async function save(
    request: RouteRequest,
    editor: MemberEditor,
    before: Resource | undefined,
    given: Attributes,
  ): Promise<Resource> {
    const [org, name, now] = [request.org.id, (type === 'User' ? given.userName! : given.displayName!).toLowerCase(), new Date()];
    // Clears away a user of that name whose member was removed.
    await find(request, { name }, editor);
    const id = type === 'User' ? await saveUser(editor, before?.id, given) : (before?.id ?? randomUUID());
    const attributes =
      type === 'User'
        ? { ...given, active: (await editor.find({ id }))[0]!.status !== 'suspended' }
        : (await syncGroup(editor, before?.attributes, given))!;
    const resource = {
      id,
      org,
      type,
      name,
      externalId: given.externalId ?? null,
      attributes,
      createdAt: before?.createdAt ?? now,
      updatedAt: now,
    };
    await editor.store.table(Resources).upsert(resource);
    if (type === 'Group')
      await audit.append(
        { org, actor: request.actor, type: 'group.saved', payload: { group: id, name: given.displayName } },
        editor.store,
      );
    return resource;
  }

  async function change<Body>(request: RouteRequest, next: (before: Attributes, body: Body) => Attributes): Promise<JsonObject> {
    await named(request);
    const body = await request.body<Body>();
    const saved = await edit(request, async (editor) => {
      const before = await named(request, editor);
      return save(request, editor, before, next(before.attributes, body));
    });
    return shown(saved);
  }

  return {
    async [`list${type}s`](request) {
      const { filter, startIndex = '1', count = '100', excludedAttributes } = request.query;
      const [{ where, test }, offset, limit] = [
        readFilter(type, filter),
        Math.max(Number(startIndex), 1) - 1,
        Math.min(Math.max(Number(count), 0), MOST_RESULTS),
      ];
      const all = test && (await find(request, where)).filter((resource) => test(shown(resource)));
      const page =
        all?.slice(offset, offset + limit) ?? (limit > 0 ? await find(request, where, undefined, { offset, limit }) : []);
      const total = all?.length ?? (await database.scoped(request.org.id).table(Resources).count(where));
      return listOf(
        page.map((resource) => shown(resource, excludedAttributes)),
        total,
        offset + 1,
      );
    },
    async [`create${type}`](request) {
      const attributes = attributesOf(type, await request.body());
      const resource = await edit(request, (editor) => save(request, editor, undefined, attributes));
      request.response.setHeader('location', locationOf(resource));
      return shown(resource);
    },
    [`get${type}`]: async (request) => shown(await named(request), request.query.excludedAttributes),
    [`replace${type}`]: (request) => change(request, (_before, body) => attributesOf(type, body)),
    [`patch${type}`]: (request) =>
      change<{ Operations: Operation[] }>(request, (before, body) => patched(type, before, body.Operations)),
    [`delete${type}`]: (request) =>
      edit(request, async (editor) => {
        const { id, org, attributes } = await named(request, editor);
        await (type === 'User' ? removeUser(editor, id) : syncGroup(editor, attributes, undefined));
        await editor.store.table(Resources).delete({ id });
        if (type === 'Group')
          await audit.append({ org, actor: request.actor, type: 'group.deleted', payload: { group: id } }, editor.store);
      }),
  };
}

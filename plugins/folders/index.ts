import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { withOwn, Problem, definePlugin, isUuid, notFound, pageOf } from 'ffai-agent/sdk';
import type { Folder, Handlers, RouteRequest, Store, Where } from 'ffai-agent/sdk';
import { Folders, type FolderRow } from './entities.ts';

const MOST_FOLDERS = 200;

const folderOf = ({ id, name, member, rules }: FolderRow): Folder => ({ id, name, ofOrg: member === null, ...rules });
const seenBy = (member: string | null): Where<FolderRow> => ({ $or: [{ member }, { member: null }] });

export default definePlugin<'database' | 'snapshots' | 'audit' | 'sessions' | 'turns'>(
  ({ database, snapshots, audit, sessions, turns }) => {
    const ownerOf = (request: RouteRequest): string | null => (request.params.org ? null : request.caller.member);

    async function load(org: string): Promise<Map<string, Folder>> {
      const rows = await database
        .scoped(org)
        .table(Folders)
        .find({ rules: { $ne: null } });
      return new Map(rows.map((row) => [row.id, folderOf(row)]));
    }

    async function find(org: string, id: string, where: Where<FolderRow>): Promise<FolderRow> {
      const row = isUuid(id)
        ? await database
            .scoped(org)
            .table(Folders)
            .findOne({ id, ...where })
        : undefined;
      if (!row) throw notFound('folder');
      return row;
    }

    /** A folder that only sorts sessions is nobody else's business, and changes no snapshot. */
    async function change(request: RouteRequest, before: FolderRow | undefined, after: FolderRow | undefined): Promise<void> {
      const { org, id, member } = (after ?? before)!;
      const work = async (store: Store): Promise<void> => {
        const table = store.table(Folders);
        await (after ? table.upsert(after) : table.delete({ id }));
        if (!before && (await table.count({ member })) > MOST_FOLDERS)
          throw new Problem(409, 'too_many_folders', `There can be at most ${MOST_FOLDERS} folders. Delete one first.`);
      };
      if (member && !before?.rules && !after?.rules) return database.scoped(org).transaction(work);
      await snapshots.change(org, database.scoped(org), async (store) => {
        await work(store);
        const payload = { id, name: member ? undefined : after?.name, member: member ?? undefined, ...after?.rules };
        await audit.append({ org, actor: request.actor, type: after ? 'folder.saved' : 'folder.deleted', payload }, store);
      });
    }

    async function save(request: RouteRequest, before?: FolderRow): Promise<Folder> {
      const { name, model, allow } = await request.body<Omit<Folder, 'id'>>();
      const limits = allow?.regions || allow?.profiles ? allow : undefined;
      const rules = model || limits ? { model, allow: limits } : null;
      const row = { id: before?.id ?? randomUUID(), org: request.org.id, member: ownerOf(request), name: name.trim(), rules };
      await change(request, before, row);
      return folderOf(row);
    }

    const named = (request: RouteRequest): Promise<FolderRow> =>
      find(request.org.id, request.params.folder!, { member: ownerOf(request) });

    const routes: NonNullable<Handlers['routes']> = {
      async list(request) {
        const { cursor, limit } = request.page;
        const rows = await database
          .scoped(request.org.id)
          .table(Folders)
          .find(
            { ...seenBy(ownerOf(request)), ...(cursor && { id: { $gt: cursor } }) },
            { orderBy: { id: 'asc' }, limit: limit + 1 },
          );
        return pageOf(rows.map(folderOf), limit, ({ id }) => id);
      },
      create: (request) => save(request),
      put: async (request) => save(request, await named(request)),
      remove: async (request) => change(request, await named(request), undefined),
    };

    return {
      services: {
        folders: {
          ruled: (org) => snapshots.read(org, load),
          async get({ org, member }, id) {
            const folder = folderOf(await find(org.id, id, seenBy(member.id)));
            // Limits that another replica has just set must hold from a session's first message.
            const known = (await snapshots.read(org.id, load)).get(folder.id);
            if (!isDeepStrictEqual(folder.allow, known?.allow)) snapshots.drop(org.id);
            return folder;
          },
        },
      },
      routes: {
        ...withOwn(routes),
        async move(request) {
          const { id } = await sessions.get(request.caller, request.params.id!);
          await turns.move(request.caller, id, (await request.body<{ folder: string | null }>()).folder ?? undefined);
        },
      },
    };
  },
);

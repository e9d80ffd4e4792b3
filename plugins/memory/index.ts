import { Problem, definePlugin, pageByName, searchTextOf, type CallContext, type ToolCall } from 'ffai-agent/sdk';
import { whose, type Whose } from './entities.ts';
import { Keeper, shown, type Draft, type Used } from './keeper.ts';
import { promptSections } from './prompt.ts';
import { memoryRoutes } from './routes.ts';

const LISTED_AT_ONCE = 40;
const LIMITED = "This session's folder limits where its data may go, and memories go to every model. Nothing was saved.";

const own = ({ org, member }: ToolCall): Whose => whose(org.id, member.id);
const ofOrg = ({ org }: ToolCall): Whose => whose(org.id);
const readerOf = (call: ToolCall): Whose => (call.session.shared ? ofOrg(call) : own(call));

export default definePlugin<keyof Used>((used) => {
  const keeper = new Keeper(used);

  const isLimited = async ({ org, session: { folder } }: CallContext): Promise<boolean> =>
    !!folder && !!(await used.folders.ruled(org.id)).get(folder)?.allow;

  const saving = (ownerOf: typeof own) => async (draft: Draft, call: ToolCall) => {
    if (await isLimited(call)) throw new Problem(403, 'folder_limits_data', LIMITED);
    return keeper.save(ownerOf(call), `member:${call.member.id}`, draft);
  };

  const deleting =
    (ownerOf: typeof own) =>
    async ({ name }: { name: string }, call: ToolCall) => {
      await keeper.remove(ownerOf(call), `member:${call.member.id}`, name);
      return { deleted: name };
    };

  return {
    promptSections: promptSections(used, keeper),
    routes: memoryRoutes(used, keeper),
    // So that the member is not asked to confirm what would be refused.
    hooks: { folder: async (_payload, call) => ((await isLimited(call)) ? { decision: 'deny', reason: LIMITED } : undefined) },
    tools: {
      save: saving(own),
      save_org: saving(ofOrg),
      delete: deleting(own),
      delete_org: deleting(ofOrg),
      read: ({ name, scope }: { name: string; scope?: string }, call) => keeper.read(readerOf(call), name, scope),
      async list({ text = '', cursor }: { text?: string; cursor?: string }, call) {
        const words = searchTextOf(text).split(' ');
        const found = (await keeper.visibleTo(readerOf(call))).filter(({ name, description }) => {
          const held = searchTextOf(name, description);
          return words.every((word) => held.includes(word));
        });
        const page = pageByName(found, { cursor, limit: LISTED_AT_ONCE }, ({ member, key }) => `${member ? 'm' : 'o'}:${key}`);
        return { ...page, items: page.items.map(shown) };
      },
    },
  };
});

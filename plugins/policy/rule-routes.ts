import { randomUUID } from 'node:crypto';
import { Problem, holds, isObject, isUuid, notFound, pageOf } from 'ffai-agent/sdk';
import type { Handlers, RouteRequest } from 'ffai-agent/sdk';
import type { Used } from './engine.ts';
import { Rules, type RuleRow } from './entities.ts';
import { matchesGlob } from './match.ts';
import { parseRule } from './syntax.ts';

const MOST_RULES = 5000;

type NewRule = Pick<RuleRow, 'effect' | 'rule'> & { role?: string; member?: string; reason?: string };

/** False only where the schema lists an object's fields and this is not one of them. */
function mayHave(schema: unknown, path: readonly string[]): boolean {
  const [field, ...rest] = path;
  if (field === undefined || !isObject(schema)) return true;
  if (schema.items) return mayHave(schema.items, path);
  return !isObject(schema.properties) || (Object.hasOwn(schema.properties, field) && mayHave(schema.properties[field], rest));
}

export function ruleRoutes({ database, snapshots, contributions, audit, directory }: Used): Handlers['routes'] {
  /** A rule with a slip in it would silently never apply, so what can be checked is. */
  function check({ principal }: RouteRequest, { effect, rule }: NewRule): void {
    const { tool: glob, conditions } = parseRule(rule);
    const tools = contributions.list('tools').filter(({ plugin, name }) => matchesGlob(glob, `${plugin.id}_${name}`));
    // A source's tools come and go, so a rule may be ahead of them.
    const maySource = contributions.list('toolSources').some(({ plugin }) => glob.startsWith(`${plugin.id}_`));
    if (tools.length === 0 && !glob.includes('*') && !maySource)
      throw new Problem(400, 'unknown_tool', `There is no tool named ${glob}.`);
    if (conditions.length > 0 && (effect === 'grant' || effect === 'revoke')) {
      throw new Problem(
        400,
        'invalid_rule',
        'A grant or revocation is of a whole tool. Use allow, ask or deny for its arguments.',
      );
    }
    if (tools.length > 0 && tools.every(({ spec, plugin }) => spec.essential && plugin.lock.use === 'required')) {
      throw new Problem(409, 'tool_essential', `The agent needs ${glob} to reply, so no rule applies to it.`);
    }
    const unknown = tools.length > 0 && conditions.find(({ path }) => !tools.some(({ spec }) => mayHave(spec.input, path)));
    if (unknown) throw new Problem(400, 'invalid_rule', `${glob} has no argument "${unknown.path.join('.')}".`);
    const needed =
      effect !== 'grant'
        ? []
        : glob.includes('*') || tools.length === 0
          ? ['*']
          : tools.flatMap(({ spec }) => spec.permission ?? []);
    if (principal?.kind === 'member' && !needed.every((code) => holds(principal.member, code))) {
      throw new Problem(403, 'forbidden', 'You can grant only a single tool whose permission you hold yourself.');
    }
  }

  return {
    async listRules({ org, page: { cursor, limit } }) {
      const rows = await database
        .scoped(org.id)
        .table(Rules)
        .find(cursor ? { id: { $gt: cursor } } : {}, { orderBy: { id: 'asc' }, limit: limit + 1 });
      const idOf = (actor: string): string => actor.replace('member:', '');
      const ids = [...new Set(rows.flatMap(({ member, setBy }) => [member ?? '', idOf(setBy)]))].filter(isUuid);
      const names = new Map((await directory.members(org.id, { id: { $in: ids } })).map(({ id, name }) => [id, name]));
      return pageOf(
        rows.map(({ org: _org, ...rule }) => ({
          ...rule,
          memberName: names.get(rule.member ?? ''),
          setByName: names.get(idOf(rule.setBy)),
        })),
        limit,
        ({ id }) => id,
      );
    },

    async addRule(request) {
      const [given, org, { actor }] = [await request.body<NewRule>(), request.org.id, request];
      const { effect, rule, role = null, member = null, reason = null } = given;
      check(request, given);
      return directory.edit(org, request, async (editor) => {
        if (role !== null && editor.role(role) !== role)
          throw new Problem(400, 'invalid_body', `There is no role ${JSON.stringify(role)}.`);
        if (member !== null && (await editor.find({ id: member })).length === 0)
          throw new Problem(400, 'invalid_body', 'There is no such member.');
        const [id, table] = [randomUUID(), editor.store.table(Rules)];
        if ((await table.count({})) >= MOST_RULES)
          throw new Problem(409, 'too_many_rules', `An organisation has at most ${MOST_RULES} rules.`);
        await table.insert({ id, org, effect, rule: rule.trim(), role, member, reason, setBy: actor, setAt: new Date() });
        await audit.append({ org, actor, type: 'rule.added', payload: { id, effect, rule, role, member } }, editor.store);
        return { id };
      });
    },

    deleteRule: ({ org: { id: org }, params: { id = '' }, actor }) =>
      snapshots.change(org, database.scoped(org), async (store) => {
        const found = isUuid(id) ? await store.table(Rules).findOne({ id }) : undefined;
        if (!found) throw notFound('rule');
        await store.table(Rules).delete({ id });
        await audit.append(
          {
            org,
            actor,
            type: 'rule.deleted',
            payload: { id, effect: found.effect, rule: found.rule, role: found.role, member: found.member },
          },
          store,
        );
      }),
  };
}

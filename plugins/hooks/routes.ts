import { hash, randomBytes, randomUUID } from 'node:crypto';
import { withOwn, Problem, isProblem, messageOf, notFound, pageByName, schemas, validatorFor } from 'ffai-agent/sdk';
import type { Handlers, HookPayload, MemberPrincipal, RouteRequest } from 'ffai-agent/sdk';
import { Hooks, type Definition, type HookRow } from './entities.ts';
import { labelOf, runnerFor, type Used } from './forms.ts';
import type { RunLog } from './runs.ts';

const MOST_HOOKS = { org: 50, member: 10 };
/** A model needs longer than a script does. */
const JUDGING_MS = 30_000;

export const timeoutOf = ({ timeoutMs, skill }: Definition): number | undefined =>
  timeoutMs ?? (skill === undefined ? undefined : JUDGING_MS);

/** The same routes serve the organisation's hooks and, under /api/me, a member's own. */
export function hookRoutes(used: Used, runs: RunLog): Handlers['routes'] {
  const { database, snapshots, isolates, vault, skills, policy, audit } = used;
  const keyOf = (request: RouteRequest): Pick<HookRow, 'org' | 'owner' | 'name'> => ({
    org: request.org.id,
    owner: request.params.org ? request.org.id : request.caller.member,
    name: request.params.name ?? '',
  });
  const shown = ({ name, definition, updatedAt }: HookRow): object => ({ name, ...definition, updatedAt });

  async function named(request: RouteRequest): Promise<HookRow> {
    const row = await database.scoped(request.org.id).table(Hooks).findOne(keyOf(request));
    if (!row) throw notFound('hook');
    return row;
  }

  async function check(request: RouteRequest, { script, url, skill, if: rule, event }: Definition): Promise<void> {
    const { org, owner, name } = keyOf(request);
    const invalid = (message: string): Problem => new Problem(400, 'invalid_hook', message);
    if (!/^[\w-]{1,64}$/.test(name)) throw invalid("A hook's name is up to 64 letters, digits, hyphens and underscores.");
    if ([script, url, skill].filter((form) => form !== undefined).length !== 1)
      throw invalid('A hook has exactly one of "script", "url" and "skill".');
    if (rule !== undefined && !/Tool|Permission/.test(event))
      throw invalid(`"if" is for events about a tool call, which ${event} is not.`);
    if (rule !== undefined) policy.checkRule(rule);
    if (
      skill !== undefined &&
      !(owner === org
        ? await skills.shared(org, skill)
        : (await skills.list({ caller: request.caller, channel: 'web' })).some((own) => own.name === skill))
    )
      throw invalid(`There is no skill named ${skill}.`);
    await (script === undefined ? undefined : isolates.script(org, name, script).check())?.catch((error: unknown) => {
      throw isProblem(error) ? error : invalid(`The script does not compile: ${messageOf(error)}`);
    });
  }

  const routes: NonNullable<Handlers['routes']> = {
    async list(request) {
      const rows = await database
        .scoped(request.org.id)
        .table(Hooks)
        .find({ owner: keyOf(request).owner });
      const { items, nextCursor } = pageByName(rows, request.page, ({ name }) => name);
      const failures = await runs.lastFailures(keyOf(request).owner);
      return { items: items.map((row) => ({ ...shown(row), lastFailure: failures.get(row.name) })), nextCursor };
    },

    async put(request) {
      const [key, { secret: given, url: sent, ...rest }] = [keyOf(request), await request.body<Definition>()];
      // Nobody can read a webhook's address back, so a change that names no form keeps it.
      const url =
        (sent ?? rest.script ?? rest.skill) === undefined
          ? (await vault.readPrivate<Definition>(key.org, labelOf(key)))?.url
          : sent;
      await check(request, { ...rest, url });
      // An address can hold a token, so only its origin is kept in the open.
      const row = { ...key, definition: { ...rest, url: url && `${new URL(url).origin}/…` }, updatedAt: new Date() };
      if (url?.endsWith('/…')) throw new Problem(400, 'invalid_hook', 'Give the whole address. Only its start is ever shown.');
      const made =
        url && !given
          ? (await vault.readPrivate<Definition>(key.org, labelOf(key)))
            ? undefined
            : `whsec_${randomBytes(32).toString('base64')}`
          : undefined;
      await snapshots.change(key.org, database.scoped(key.org), async (store) => {
        await store.table(Hooks).upsert(row);
        const most = MOST_HOOKS[key.owner === key.org ? 'org' : 'member'];
        if ((await store.table(Hooks).count({ owner: key.owner })) > most)
          throw new Problem(409, 'too_many_hooks', `There can be at most ${most} hooks. Delete one first.`);
        const secret = given ?? made ?? (await vault.readPrivate<Definition>(key.org, labelOf(key), store))?.secret;
        await vault.keepPrivate(key.org, labelOf(key), url ? { url, secret } : undefined, store);
        const { script, ...terms } = row.definition;
        await audit.append(
          {
            org: key.org,
            actor: request.actor,
            type: 'hook.saved',
            payload: { name: key.name, owner: key.owner, ...terms, script: script && hash('sha256', script) },
          },
          store,
        );
      });
      return { ...shown(row), secret: made };
    },

    async remove(request) {
      const { definition: _definition, updatedAt: _at, ...key } = await named(request);
      await snapshots.change(key.org, database.scoped(key.org), async (store) => {
        await store.table(Hooks).delete(key);
        await store.query('delete from hook_runs where owner = $1 and name = $2', [key.owner, key.name]);
        await vault.keepPrivate(key.org, labelOf(key), undefined, store);
        await audit.append(
          { org: key.org, actor: request.actor, type: 'hook.deleted', payload: { name: key.name, owner: key.owner } },
          store,
        );
      });
    },

    runs: async (request) => ({ runs: await runs.list(await named(request), request.query.failed === 'true') }),

    async try(request) {
      const [row, { principal, org }] = [await named(request), request];
      const { event } = row.definition;
      const isOfTool = /Tool|Permission/.test(event);
      const sample = {
        ...(isOfTool && { tool: 'sample_tool', effect: 'write', input: {} }),
        ...SAMPLES[event],
        ...(await request.body<object>()),
        event,
      };
      const problem = validatorFor({ ...schemas.hook.$defs[`${event}Payload`], $defs: schemas.hook.$defs })(sample);
      if (problem) throw new Problem(400, 'invalid_body', problem);
      const payload = sample as HookPayload;
      if (row.definition.if && 'tool' in payload && !policy.matches(row.definition.if, payload.tool, payload.input))
        return { applies: false };

      const [startedAt, signal] = [performance.now(), AbortSignal.timeout(timeoutOf(row.definition) ?? 5000)];
      const occasion = {
        caller: request.caller,
        org: { id: org.id, name: org.name },
        member: (principal as MemberPrincipal).member,
        session: { id: randomUUID(), kind: 'chat' },
        channel: 'trial',
        signal,
      } as const;
      const outcome = await runnerFor(used, row)(payload, occasion).then(
        (reply) => ({ reply: reply ?? {}, error: validatorFor(schemas.hook.$defs.HookReply!)(reply ?? {}) }),
        (error: unknown) => ({ error: messageOf(error) }),
      );
      return { applies: true, ...outcome, ms: Math.round(performance.now() - startedAt) };
    },
  };
  return withOwn(routes);
}

const SAMPLES: Record<string, object> = {
  PostToolUse: { output: {} },
  PostToolUseFailure: { error: { class: 'system', code: 'sample', message: 'A sample failure.' } },
  UserPromptSubmit: { text: 'A sample message.' },
  SessionEnd: { reason: 'reset' },
  PreCompact: { cause: 'check' },
  Stop: { text: 'A sample reply.', round: 0 },
  SubagentStart: { type: 'general', prompt: 'A sample task.', background: false },
  SubagentStop: { type: 'general', agent: randomUUID(), status: 'completed', text: 'A sample summary.' },
};

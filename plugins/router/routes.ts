import { randomUUID } from 'node:crypto';
import { isProblem, notFound, pageOf } from 'ffai-agent/sdk';
import type { FileBlock, Handlers, MemberPrincipal, Message, RouteQuery, RouteRequest } from 'ffai-agent/sdk';
import { CALLED, decisionIn } from './decisions.ts';
import { Choices, Ratings, type Choice, type Settings } from './entities.ts';
import type { Health } from './health.ts';
import type { ModelRouter } from './router.ts';
import { DEMO, type Setups, type Used } from './settings.ts';

interface Sample extends Partial<Pick<RouteQuery, 'model' | 'task' | 'channel' | 'isNearLimit'>> {
  text: string;
  member?: string;
  folder?: string;
  files?: NonNullable<FileBlock['native']>[];
  tokens?: number;
  settings?: Settings;
}

function messagesOf({ text, files = [], tokens }: Sample): Message[] {
  const attached = files.map((native): FileBlock => ({
    type: 'file',
    id: '',
    name: 'a sample file',
    mediaType: '',
    size: 0,
    native,
  }));
  const at = new Date(0).toISOString();
  return [
    { role: 'assistant', content: [], tokens: tokens ?? 0, at },
    { role: 'user', content: [{ type: 'text', text }, ...attached], at },
  ];
}

export function routesOf(used: Used, setups: Setups, health: Health, router: ModelRouter): Handlers['routes'] {
  const { database, snapshots, trail, sessions, callers, folders } = used;

  /** Only the small model is called, where one is set, and the admin pays for that. */
  async function trial(request: RouteRequest): Promise<object> {
    const { caller, org } = request;
    const sample = await request.body<Sample>();
    const rights = await callers.rights({ org: org.id, member: sample.member?.toLowerCase() ?? caller.member });
    if (!rights) throw notFound('member');
    const folder = sample.folder && (await folders.get(rights, sample.folder)).id;
    const { model, task, channel = 'web', isNearLimit = false } = sample;
    const session = {
      ...caller,
      id: randomUUID(),
      kind: 'chat',
      folder,
      title: '',
      createdAt: '',
      mode: 'default',
      spent: { tokens: 0, usd: 0 },
    } as const;
    const query = {
      rights,
      session,
      channel,
      purpose: 'turn',
      model,
      task,
      isNearLimit,
      messages: messagesOf(sample),
      from: 1,
      call: () => undefined,
    };
    const setup = sample.settings && { ...(await setups.of(org.id)), settings: setups.complete(sample.settings) };
    const {
      routes,
      skipped,
      signals: { tokens, isLight, preference },
    } = await router.plan(query, () => ({ ...caller, folder }), setup);
    return {
      model: routes[0]?.name,
      reason: routes[0]?.reason,
      signals: { tokens, isLight, preference },
      candidates: routes.map(({ name, reason }) => ({ model: name, reason })),
      skipped: skipped.map(({ model: name, problem }) => ({ model: name, reason: problem.message })),
    };
  }

  return {
    trial,

    async model({ caller }) {
      const { settings, choices } = await setups.of(caller.org);
      const model = choices.get(caller.member)?.model ?? settings.model;
      return { model, demo: model === DEMO };
    },

    getSettings: async ({ org }) => (await setups.of(org.id)).own,

    async putSettings({ org, actor, body }) {
      const settings = await body<Settings>();
      const { model, fallbacks = [], cheapModel, classifierModel, embeddingModel, rules = [] } = settings;
      await setups.checkNames(org, [
        model,
        ...fallbacks,
        cheapModel,
        classifierModel,
        embeddingModel,
        ...rules.flatMap(({ models }) => models),
      ]);
      await snapshots.change(org.id, database.scoped(org.id), (store) => setups.save(org.id, settings, actor, store));
      return settings;
    },

    getChoice: async ({ caller }) => (await setups.of(caller.org)).choices.get(caller.member) ?? {},

    async putChoice({ caller, principal, body }) {
      const choice = await body<Choice>();
      const found = choice.model && (await used.profiles.shelf(principal as MemberPrincipal)).find(choice.model);
      if (isProblem(found)) throw found;
      await snapshots.change(caller.org, database.scoped(caller.org), (store) =>
        store.table(Choices).upsert({ ...caller, choice }),
      );
      return choice;
    },

    async decisions({ org, page: { cursor, limit } }) {
      const events = await trail.search(org.id, { type: CALLED }, { cursor, limit: limit + 1 });
      const { items, nextCursor } = pageOf(events, limit, (last) => last.cursor);
      return { items: items.map(decisionIn), nextCursor };
    },

    async ratings({ caller, params }) {
      const rows = await database
        .scoped(caller.org)
        .table(Ratings)
        .find({ session: (await sessions.get(caller, params.id!)).id });
      return { ratings: Object.fromEntries(rows.map(({ seq, isUp }) => [seq, isUp ? 'up' : 'down'])) };
    },

    async rate({ caller, params, body }) {
      const { id: session } = await sessions.get(caller, params.id!);
      const { seq, rating } = await body<{ seq: number; rating: 'up' | 'down' | null }>();
      const model = (await sessions.messages(caller, session, { cursor: String(seq - 1), limit: 1 })).items[0]?.model;
      if (!model) throw notFound('reply');
      const table = database.scoped(caller.org).table(Ratings);
      const wasRated = (await table.delete({ session, seq })) > 0;
      if (!rating) return;
      await table.upsert({ ...caller, session, seq, model, isUp: rating === 'up', at: new Date() });
      if (!wasRated) health.count(caller.org, model, rating === 'up');
    },
  };
}

// The types of agent: those that plugins declare, and an organisation's own.
import { Problem, defineEntity, notFound, pageByName } from 'ffai-agent/sdk';
import type { AgentType, AgentTypeSpec, Handlers, Member, Org } from 'ffai-agent/sdk';
import type { Used } from './used.ts';

const MOST_TYPES = 100;

const OwnTypes = defineEntity<{ org: string; name: string; spec: AgentTypeSpec }>({
  table: 'agent_types',
  key: ['org', 'name'],
  fields: { org: 'uuid', name: 'text', spec: 'json' },
});

export class Types {
  readonly #used: Used;

  constructor(used: Used) {
    this.#used = used;
  }

  readonly #load = async (org: string): Promise<AgentType[]> =>
    (await this.#used.database.scoped(org).table(OwnTypes).find({})).map(({ name, spec }) => ({ ...spec, name }));

  /** An organisation's own stands in place of a bundled one of the same name. */
  async list(who: { org: Org; member?: Member }): Promise<AgentType[]> {
    const { contributions, snapshots, settings } = this.#used;
    const declared = contributions
      .list('agentTypes')
      .filter(({ plugin }) => plugin.isOn(who))
      .map(({ plugin: { id }, name, spec }) => ({
        ...spec,
        plugin: id,
        name: id === settings.plugin.id ? name : `${id}_${name}`,
      }));
    const all: AgentType[] = [...declared, ...(await snapshots.read(who.org.id, this.#load))];
    return [...new Map(all.map((type) => [type.name, type])).values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  routes(): Handlers['routes'] {
    const { audit, database, redaction, secrets, snapshots } = this.#used;
    return {
      listTypes: async ({ org, page }) => pageByName(await this.list({ org }), page, ({ name }) => name),

      async putType({ org: { id: org }, params: { name = '' }, actor, body }) {
        const [given, redact] = [await body<AgentTypeSpec>(), redaction.within(org, await secrets.of(org))];
        if (!/^[a-z][a-z\d-]{0,39}$/.test(name))
          throw new Problem(
            400,
            'invalid_agent_type',
            'A name is up to 40 small letters, digits and hyphens, and starts with a letter.',
          );
        const spec = { ...given, description: redact(given.description), instructions: redact(given.instructions) };
        await snapshots.change(org, database.scoped(org), async (store) => {
          await store.table(OwnTypes).upsert({ org, name, spec });
          if ((await store.table(OwnTypes).count({})) > MOST_TYPES)
            throw new Problem(409, 'too_many_agent_types', `There can be at most ${MOST_TYPES} types. Delete one first.`);
          const { tools, readOnly, spawns } = spec;
          await audit.append({ org, actor, type: 'agent_type.saved', payload: { name, tools, readOnly, spawns } }, store);
        });
        return { ...spec, name };
      },

      removeType: ({ org: { id: org }, params: { name = '' }, actor }) =>
        snapshots.change(org, database.scoped(org), async (store) => {
          if ((await store.table(OwnTypes).delete({ name })) === 0) throw notFound("type of the organisation's own");
          await audit.append({ org, actor, type: 'agent_type.deleted', payload: { name } }, store);
        }),
    };
  }
}

import {
  Problem,
  isProblem,
  type Handlers,
  type MemberPrincipal,
  type Model,
  type Profiles,
  type RouteRequest,
} from 'ffai-agent/sdk';

type Listed = Pick<Model, 'name'> & Partial<Pick<Model, 'window' | 'maxOutput'>>;

export const AUTO = 'auto';

export async function findModel(profiles: Profiles, { principal }: RouteRequest, name: string): Promise<Listed> {
  if (name === AUTO) return { name };
  const found = (await profiles.shelf(principal as MemberPrincipal)).find(name);
  if (!isProblem(found)) return found;
  if (found.code !== 'unknown_model') throw found;
  const advice = `Use "${AUTO}", or another of those that GET /v1/models lists.`;
  throw new Problem(404, 'model_not_found', `There is no model ${JSON.stringify(name)}. ${advice}`);
}

const isAnthropics = ({ raw }: RouteRequest): boolean => 'anthropic-version' in raw.headers;

/** Both vendors give the epoch where a model's date is not known. */
const shown = (request: RouteRequest, { name: id, window, maxOutput }: Listed): object =>
  isAnthropics(request)
    ? {
        type: 'model',
        id,
        display_name: id,
        created_at: new Date(0).toISOString(),
        lifecycle: 'active',
        max_input_tokens: window ?? null,
        max_tokens: maxOutput ?? null,
        capabilities: null,
      }
    : { object: 'model', id, created: 0, owned_by: id === AUTO ? 'ffai-agent' : id.split('/')[0] };

export const modelRoutes = (profiles: Profiles): Handlers['routes'] => ({
  async models(request) {
    const models = await profiles.list(request.principal as MemberPrincipal);
    const all: Listed[] = [{ name: AUTO }, ...models.filter(({ isEmbedding }) => !isEmbedding)];
    const data = all.map((model) => shown(request, model));
    return isAnthropics(request)
      ? { data, has_more: false, first_id: AUTO, last_id: all.at(-1)!.name }
      : { object: 'list', data };
  },

  model: async (request) => shown(request, await findModel(profiles, request, request.params.id!)),
});

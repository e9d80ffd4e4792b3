// Reading, saving and testing profiles.
import type { Capability, FoundModel } from 'ffai-agent/sdk';
import { api, operatorApi, useAll, useMe, type Loading } from 'ffai-agent/sdk/ui';

export interface Provider {
  id: string;
  provider: string;
  preset?: string;
  title?: string;
  baseUrl?: string;
  region?: string;
  needsKey?: boolean;
  needsClearance?: boolean;
}

export type Facts = Omit<FoundModel, 'model'>;

export interface Definition {
  provider?: string;
  preset?: string;
  baseUrl?: string;
  region?: string;
  apiKey?: string | null;
  trusted?: boolean;
  models?: Record<string, Facts>;
  onlyListed?: boolean;
}

export interface Profile extends Definition {
  name: string;
  hasKey?: boolean;
  ofOperator: boolean;
  needsClearance?: boolean;
  unavailable?: string;
}

export interface Listed {
  name: string;
  profile: string;
  window: number;
  maxOutput?: number;
  can: Record<Capability, boolean>;
  isEmbedding: boolean;
}

export interface Tested {
  ok: boolean;
  model?: string;
  ms?: number;
  models: string[];
  error?: { code: string; message: string };
  discoveryError?: string;
}

export const CLEARANCE = '/api/model-clearance';

/** Without the demo, which is no model to manage. */
export function useProfiles(): Loading<Profile[]> {
  const profiles = useAll<Profile>(`${useMe().base}/profiles`);
  return { ...profiles, data: profiles.data?.filter(({ provider }) => provider !== 'demo') };
}

export const useProviders = (): Loading<Provider[]> => useAll(`${useMe().base}/providers`);

export const providerOf = (providers: readonly Provider[] | undefined, of: Definition): Provider | undefined =>
  providers?.find(({ provider, preset }) => provider === of.provider && preset === of.preset);

export const withinProfile = (model: string): string => model.slice(model.indexOf('/') + 1);

export function freeName({ provider, preset }: Provider, profiles: readonly Profile[]): string {
  const stem = (preset ?? provider).toLowerCase().replace(/[^a-z0-9_-]/g, '-');
  let name = stem;
  for (let count = 2; profiles.some((profile) => profile.name === name); count++) name = `${stem}-${count}`;
  return name;
}

/** Only the operator can trust an address. */
export const saveProfile = (base: string, name: string, definition: Definition): Promise<Profile> =>
  (definition.trusted ? operatorApi : api).request('PUT', `${base}/profiles/${encodeURIComponent(name)}`, definition);

export function saveModels(base: string, profile: Profile, change: Pick<Definition, 'models' | 'onlyListed'>): Promise<Profile> {
  const { name, ofOperator, provider, preset, baseUrl, region, models, onlyListed } = profile;
  return saveProfile(base, name, { ...(!ofOperator && { provider, preset, baseUrl, region }), models, onlyListed, ...change });
}

export const testProfile = (base: string, name: string, model?: string): Promise<Tested> =>
  api.request('POST', `${base}/profiles/${name}/test`, { model: model?.trim() || undefined });

/** A model that was typed is added to its profile, so that members can choose it too. */
export async function makeDefault(base: string, profile: Profile, { model, models }: Tested): Promise<void> {
  const own = withinProfile(model!);
  if (!models.includes(own)) await saveModels(base, profile, { models: { ...profile.models, [own]: {} } });
  await api.request('PUT', `${base}/routing`, { ...(await api.request<object>('GET', `${base}/routing`)), model });
}

import { defineEntity, type Allowance, type FoundModel } from 'ffai-agent/sdk';

export interface Definition {
  /** Absent when it only changes the models of the operator's profile of the same name. */
  provider?: string;
  preset?: string;
  baseUrl?: string;
  region?: string;
  hasKey?: boolean;
  /** The origin that the operator lets this profile reach, though it may be private. */
  trustedOrigin?: string;
  models?: Record<string, Omit<FoundModel, 'model'>>;
  onlyListed?: boolean;
}

export const isSameEndpoint = (a: Definition, b: Definition): boolean =>
  a.provider === b.provider && a.preset === b.preset && a.baseUrl === b.baseUrl;

export interface ProfileRow {
  org: string;
  name: string;
  definition: Definition;
  found: FoundModel[];
}

export const ProfileRows = defineEntity<ProfileRow>({
  table: 'model_profiles',
  key: ['org', 'name'],
  fields: { org: 'uuid', name: 'text', definition: 'json', found: 'json' },
});

export const Limits = defineEntity<{ org: string; allow: Allowance }>({
  table: 'model_limits',
  key: ['org'],
  fields: { org: 'uuid', allow: 'json' },
});

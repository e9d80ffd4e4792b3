import { hash, randomBytes, randomUUID } from 'node:crypto';
import type { Rights, Services, Store } from 'ffai-agent/sdk';
import { Credentials, type Credential } from './entities.ts';

export type Used = Pick<
  Services,
  'database' | 'snapshots' | 'callers' | 'directory' | 'audit' | 'settings' | 'contributions' | 'log'
>;

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
export const LIFETIME_MS: Record<Credential['kind'], number | undefined> = {
  key: undefined,
  token: HOUR_MS,
  cookie: 14 * DAY_MS,
  link: 3 * DAY_MS,
  operator: 12 * HOUR_MS,
  operator_link: HOUR_MS,
};

export const hashOf = (token: string): string => hash('sha256', token);

export const isLive = (credential: Credential | undefined, ...kinds: Credential['kind'][]): credential is Credential =>
  credential !== undefined &&
  kinds.includes(credential.kind) &&
  (credential.expiresAt === null || credential.expiresAt.getTime() > Date.now());

/** Its prefix lets redaction know it. */
export const newToken = (): string => `ffai_key_${randomBytes(32).toString('base64url')}`;

/** Returns the token, which is never stored. */
export async function issue(
  store: Store,
  kind: Credential['kind'],
  owner: Rights | undefined,
  terms: Partial<Pick<Credential, 'name' | 'scopes' | 'expiresAt' | 'resource' | 'grantId'> & { token: string }> = {},
): Promise<{ id: string; token: string }> {
  const [id, token, lifetime] = [randomUUID(), terms.token ?? newToken(), LIFETIME_MS[kind]];
  const { name = null, scopes = null, expiresAt = lifetime === undefined ? null : new Date(Date.now() + lifetime) } = terms;
  const { resource = null, grantId = null } = terms;
  const whose = { org: owner?.org.id ?? null, member: owner?.member.id ?? null, generation: owner?.member.generation ?? 0 };
  await store.table(Credentials).insert({
    hash: hashOf(token),
    id,
    kind,
    ...whose,
    name,
    scopes,
    resource,
    grantId,
    createdAt: new Date(),
    expiresAt,
    lastUsedAt: null,
  });
  return { id, token };
}

/** The rights of a credential's member, unless they have been suspended since it was issued. */
export async function ownerOf({ callers }: Used, { org, member, generation }: Credential): Promise<Rights | undefined> {
  const rights = await callers.rights({ org: org!, member: member! });
  return rights?.member.generation === generation ? rights : undefined;
}

/** A link is for the member as they were when it was made. It ends if their address or their roles change. */
export const markOf = ({ member: { email, roles } }: Rights): string => hashOf(JSON.stringify([email, roles]));

import { hash, randomBytes, randomUUID } from 'node:crypto';
import type { Caller, Store } from 'ffai-agent/sdk';
import { Credentials, type Credential } from './entities.ts';

const DAY_MS = 24 * 3_600_000;
export const LIFETIME_MS: Record<Credential['kind'], number | undefined> = { key: undefined, cookie: 14 * DAY_MS, link: DAY_MS };

export const hashOf = (token: string): string => hash('sha256', token);

export const isLive = (credential: Credential | undefined, kind: Credential['kind']): credential is Credential =>
  credential?.kind === kind && (credential.expiresAt === null || credential.expiresAt.getTime() > Date.now());

/** Returns the token, which is never stored. Its prefix lets redaction know it. */
export async function issue(
  store: Store,
  kind: Credential['kind'],
  owner: Caller | undefined,
): Promise<{ id: string; token: string }> {
  const [id, token, lifetime] = [randomUUID(), `ffai_key_${randomBytes(32).toString('base64url')}`, LIFETIME_MS[kind]];
  const expiresAt = lifetime === undefined ? null : new Date(Date.now() + lifetime);
  await store.table(Credentials).insert({
    hash: hashOf(token),
    id,
    kind,
    org: owner?.org ?? null,
    member: owner?.member ?? null,
    createdAt: new Date(),
    expiresAt,
  });
  return { id, token };
}

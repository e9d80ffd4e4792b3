import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { parse } from 'cookie';
import { holds, type Fragment, type Identity } from 'ffai-agent/sdk';
import { LRUCache } from 'lru-cache';
import { hashOf, isLive, ownerOf, type Used } from './credentials.ts';
import { Credentials, type Credential } from './entities.ts';

export const COOKIE = 'ffai_session';

export const cookieIn = ({ headers }: IncomingMessage): string | undefined => parse(headers.cookie ?? '')[COOKIE];

/** A key's last use is written at most this often. */
const USE_EVERY_MS = 600_000;

const USED: Fragment = {
  name: 'credential_used',
  columns: { hash: 'text' },
  write: 'update credentials set last_used_at = now() where hash = any (array(select hash from $rows r))',
};

export function authenticator(used: Used): Identity['authenticate'] {
  const { database, snapshots, settings, log } = used;
  const { FFAI_OPERATOR_KEY: operatorKey } = settings.env;
  if (operatorKey && operatorKey.length < 32)
    throw new Error('FFAI_OPERATOR_KEY must have 32 characters or more. `openssl rand -hex 32` makes one.');
  const operatorHash = operatorKey && Buffer.from(hashOf(operatorKey));

  /** A credential is trusted for as long as the version of its organisation under which it was read. */
  const known = new LRUCache<string, { credential: Credential; version: number }>({ max: 50_000 });
  const versionOf = async (_org: string, version: number): Promise<number> => version;

  async function find(hash: string): Promise<Credential | undefined> {
    const kept = known.get(hash);
    const read = (): Promise<Credential | undefined> => database.unscoped().table(Credentials).findOne({ hash });
    const org = (kept?.credential ?? (await read()))?.org;
    if (!org) return undefined;
    const version = await snapshots.read(org, versionOf);
    if (kept?.version === version) return kept.credential;
    const credential = await read();
    known.set(hash, credential && { credential, version });
    return credential;
  }

  return async (request) => {
    const { authorization } = request.headers;
    const by = authorization === undefined ? 'cookie' : 'key';
    const token = authorization === undefined ? cookieIn(request) : /^Bearer +(\S+)$/i.exec(authorization)?.[1];
    if (!token) return undefined;
    const hash = hashOf(token);
    if (by === 'key' && operatorHash && timingSafeEqual(Buffer.from(hash), operatorHash)) return { kind: 'operator' };
    const credential = await find(hash);
    const rights = isLive(credential, by) ? await ownerOf(used, credential) : undefined;
    if (!rights) return undefined;
    const { scopes, expiresAt, lastUsedAt } = credential!;
    if (Date.now() - (lastUsedAt?.getTime() ?? 0) > USE_EVERY_MS) {
      credential!.lastUsedAt = new Date();
      database
        .batch([{ fragment: USED, values: [hash] }])
        .catch((err: unknown) => log.warn({ err }, "A key's last use was not recorded."));
    }
    const member = scopes
      ? { ...rights.member, permissions: scopes.filter((scope) => holds(rights.member, scope)) }
      : rights.member;
    return { kind: 'member', by, org: rights.org, member, scopes: scopes ?? undefined, expiresAt: expiresAt ?? undefined };
  };
}

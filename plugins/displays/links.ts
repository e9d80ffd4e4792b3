// A link opens one version, read-only, for a signed-in member of the same organisation. Only its digest is stored.
import { createHash, randomBytes, randomUUID } from 'node:crypto';
import { Problem, isUuid, notFound, type Services } from 'ffai-agent/sdk';
import { Links, type DisplayRow, type Link } from './entities.ts';
import { MOST } from './limits.ts';

type Used = Pick<Services, 'database' | 'audit'>;
type Item = Pick<Link, 'id' | 'version' | 'expiresAt'>;

export const digestOf = (text: string): string => createHash('sha256').update(text).digest('hex');

export async function linksOf({ database }: Used, { org, id: display }: DisplayRow): Promise<Item[]> {
  const links = await database
    .scoped(org)
    .table(Links)
    .find({ display, expiresAt: { $gt: new Date() } });
  return links.map(({ id, version, expiresAt }) => ({ id, version, expiresAt }));
}

export function createLink(
  { database, audit }: Used,
  { org, member, id: display }: DisplayRow,
  version: number,
  hours: number,
): Promise<Item & { token: string }> {
  const token = randomBytes(32).toString('base64url');
  const item = { id: randomUUID(), version, expiresAt: new Date(Date.now() + hours * 3_600_000) };
  return database.scoped(org).transaction(async (store) => {
    const links = store.table(Links);
    await links.delete({ display, expiresAt: { $lte: new Date() } });
    if ((await links.count({ display })) >= MOST.links)
      throw new Problem(409, 'too_many_links', `A display has at most ${MOST.links} links. Revoke one first.`);
    await links.insert({ ...item, org, display, digest: digestOf(token) });
    const payload = { display, link: item.id, version, hours };
    await audit.append({ org, actor: `member:${member}`, type: 'display.link_created', payload }, store);
    return { ...item, token };
  });
}

export function revokeLink({ database, audit }: Used, { org, member, id: display }: DisplayRow, link: string): Promise<void> {
  return database.scoped(org).transaction(async (store) => {
    if (!isUuid(link) || (await store.table(Links).delete({ id: link, display })) === 0) throw notFound('link');
    await audit.append({ org, actor: `member:${member}`, type: 'display.link_revoked', payload: { display, link } }, store);
  });
}

export async function openLink({ database }: Used, org: string, token: string): Promise<Link> {
  const link = await database
    .scoped(org)
    .table(Links)
    .findOne({ digest: digestOf(token), expiresAt: { $gt: new Date() } });
  if (!link) throw new Problem(404, 'not_found', 'This link has expired or has been revoked. Ask for a new one.');
  return link;
}

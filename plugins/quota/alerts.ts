import { holds, type Rights, type Services } from 'ffai-agent/sdk';
import { LRUCache } from 'lru-cache';
import { SOFT_LIMIT, inWords, type Meter } from './meters.ts';

/** Tells those who manage quotas, and the member whose quota it is. `notify` sends each key once. */
export function alertsTo({
  notify,
  directory,
  log,
}: Pick<Services, 'notify' | 'directory' | 'log'>): (rights: Rights, meters: readonly Meter[]) => void {
  const sent = new LRUCache<string, true>({ max: 50_000 });

  async function send(key: string, { org, member }: Rights, { of, unit, limit, used }: Meter, level: number): Promise<void> {
    const managers = (await directory.everyone(org.id))
      .filter((other) => other.kind === 'person' && holds(other, 'quota.manage'))
      .map(({ id }) => id);
    const title = `${of === 'org' ? org.name : member.name} has used ${level === 1 ? 'all' : `${level * 100}%`} of the monthly quota`;
    const next =
      level === 1
        ? 'Model calls are refused until the quota is raised or the month ends.'
        : 'Model calls will be refused when it is used up.';
    await notify.send({
      org: org.id,
      key,
      members: of === 'org' ? managers : [...managers, member.id],
      title,
      text: `${inWords(unit, used)} of ${inWords(unit, limit)}. ${next}`,
    });
  }

  return (rights, meters) => {
    for (const meter of meters) {
      const level = [1, SOFT_LIMIT].find((share) => meter.used >= share * meter.limit);
      if (meter.of === 'session' || level === undefined) continue;
      const key = `quota ${new Date().toISOString().slice(0, 7)} ${rights[meter.of].id} ${level}`;
      if (sent.has(key)) continue;
      sent.set(key, true);
      send(key, rights, meter, level).catch((err: unknown) => [
        sent.delete(key),
        log.warn({ err }, 'A quota alert could not be sent. The next model call tries again.'),
      ]);
    }
  };
}

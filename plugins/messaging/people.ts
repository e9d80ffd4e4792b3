// Who somebody in a chat is. Nothing is remembered but the link: rights and the directory are asked each time.
import { randomUUID } from 'node:crypto';
import { canonical, isProblem, type Caller, type Rights, type Store } from 'ffai-agent/sdk';
import { Links, Tenants, type Link } from './entities.ts';
import { channelNamed, personOf, tenantOf, type Place, type Used } from './place.ts';

export interface Membership {
  readonly caller: Caller;
  readonly rights: Rights;
  readonly link?: Link;
}

export type Refusal = 'unbound' | 'stranger' | 'suspended' | 'off';

async function membershipIn(used: Used, org: string, { channel, user }: Place, link?: Link): Promise<Membership | Refusal> {
  const admit = async (member: string): Promise<Membership | Refusal> => {
    const caller = { org, member };
    const rights = await used.callers.rights(caller);
    if (!rights) return 'suspended';
    if (!channelNamed(used.contributions, channel).plugin.isOn(rights)) return 'off';
    return { caller, rights, link: link?.member === member ? link : undefined };
  };
  const paired = link && link.pairedGeneration !== null ? await admit(link.member) : undefined;
  if (typeof paired === 'object' && paired.rights.member.generation === link!.pairedGeneration) return paired;
  if (paired === 'off') return paired;
  const id = user.externalId;
  const [known] = id ? await used.directory.members(org, { kind: 'person', externalId: { $in: [id, id.toUpperCase()] } }) : [];
  return known ? admit(known.id) : paired === 'suspended' ? paired : 'stranger';
}

/** Those that may use the channel, the one that was picked last first; or why there is none. */
export async function membershipsOf(used: Used, place: Place, only?: string): Promise<Membership[] | Refusal> {
  const store = only ? used.database.scoped(only) : used.database.unscoped();
  const [bound, links] = await Promise.all([
    store.table(Tenants).find({ channel: place.channel, tenant: tenantOf(place) }),
    store.table(Links).find({ person: personOf(place) }),
  ]);
  if (bound.length === 0) return 'unbound';
  const found = await Promise.all(
    bound.map(({ org }) =>
      membershipIn(
        used,
        org,
        place,
        links.find((link) => link.org === org),
      ),
    ),
  );
  const admitted = found.filter((one) => typeof one !== 'string');
  if (admitted.length === 0) return found.includes('off') ? 'off' : found.includes('suspended') ? 'suspended' : 'stranger';
  return admitted.sort((a, b) => Number(b.link?.chosenAt ?? 0) - Number(a.link?.chosenAt ?? 0));
}

/** Nothing unless the person in the chat is still linked to this member, who may still use the channel. */
export async function linkOf(used: Used, place: Place, { org, member }: Caller): Promise<Link | undefined> {
  const found = await membershipsOf(used, place, org);
  return typeof found !== 'string' && found[0]!.caller.member === member ? found[0]!.link : undefined;
}

/** A code replaces any link of the person in that organisation, and the directory only one to another member. */
export async function addLink(
  { directory, audit }: Used,
  store: Store,
  place: Place,
  caller: Caller,
  pairedGeneration: number | null,
): Promise<Link> {
  const { channel, user } = place;
  const [person, tenant, now] = [personOf(place), tenantOf(place), new Date()];
  const chosenAt = pairedGeneration === null ? null : now;
  const link = { id: randomUUID(), person, ...caller, channel, tenant, name: user.name ?? null, chosenAt };
  const row = { ...link, place: { ...place, user: { ...user, timeZone: undefined } }, pairedGeneration, createdAt: now };
  await store.table(Links).delete({ person, org: caller.org, ...(!chosenAt && { member: { $ne: caller.member } }) });
  await store.table(Links).insert(row);
  await directory.markJoined(caller, store);
  const payload = { member: caller.member, channel, tenant, user: user.id, by: chosenAt ? 'code' : 'directory' };
  await audit.append({ org: caller.org, actor: `member:${caller.member}`, type: 'chat.linked', payload }, store);
  return row;
}

/** Someone who has never opened the web page is still in UTC, where "at nine" would be the wrong hour. */
const adoptZone = ({ directory }: Used, { org, member }: Caller, timeZone: string): Promise<void> =>
  directory.edit(org, { actor: `member:${member}` }, async (editor) => {
    const [record] = await editor.find({ id: member });
    if (record?.timeZone === 'UTC' && !editor.check({ timeZone }, record)) await editor.update(record, { timeZone });
  });

/** Keeps where a member can be reached. A link's place has a time zone once one has been heard. */
export async function meet(used: Used, place: Place, { caller, link: known }: Membership): Promise<void> {
  const store = used.database.unscoped();
  const link =
    known ??
    (await store
      .transaction((transaction) => addLink(used, transaction, place, caller, null))
      .catch((error: unknown) => {
        // They have just been met in another chat too.
        if (!isProblem(error) || error.code !== 'already_exists') throw error;
        return store.table(Links).findOne({ person: personOf(place), org: caller.org });
      }));
  if (!link) return;
  const isBetter = place.chat.kind === 'personal' ? canonical(place.chat) !== canonical(link.place?.chat ?? {}) : !link.place;
  const [name, heard] = [place.user.name ?? link.name, link.place?.user.timeZone];
  const timeZone = heard ?? place.user.timeZone;
  if (timeZone !== heard) await adoptZone(used, caller, timeZone!);
  if (!isBetter && timeZone === heard && name === link.name) return;
  const kept = isBetter ? place : link.place!;
  await store.table(Links).update({ id: link.id }, { name, place: { ...kept, user: { ...kept.user, timeZone } } });
}

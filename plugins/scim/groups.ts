import { Problem, isUuid, type MemberEditor } from 'ffai-agent/sdk';
import type { Attributes } from './attributes.ts';

/** A role can name a group by either. */
const labelsOf = (group: Attributes | undefined): string[] =>
  [group?.displayName, group?.externalId].filter((label): label is string => !!label);

const idsOf = (group: Attributes | undefined): Set<string> => new Set(group?.members?.map(({ value }) => value.toLowerCase()));

/** Gives the group to those who have joined it, and takes it from those who have left. Returns it with each member once. */
export async function syncGroup(
  editor: MemberEditor,
  before: Attributes | undefined,
  after: Attributes | undefined,
): Promise<Attributes | undefined> {
  const [had, has, oldLabels, labels] = [idsOf(before), idsOf(after), labelsOf(before), labelsOf(after)];
  const isRenamed = oldLabels.join('\n') !== labels.join('\n');
  const affected = [...new Set([...had, ...has])].filter((id) => isRenamed || had.has(id) !== has.has(id));
  const members = await editor.find({ id: { $in: affected.filter(isUuid) }, kind: 'person' });
  const found = new Set(members.map(({ id }) => id));
  const unknown = affected.find((id) => !had.has(id) && !found.has(id));
  if (unknown !== undefined)
    throw new Problem(400, 'invalid_body', `The group names the user ${JSON.stringify(unknown)}, who does not exist.`);

  for (const member of members) {
    const kept = [...(member.groups.scim ?? [])];
    // One of each, since another group may go by the same label.
    for (const label of had.has(member.id) ? oldLabels : []) if (kept.includes(label)) kept.splice(kept.indexOf(label), 1);
    await editor.update(member, { groups: { ...member.groups, scim: [...kept, ...(has.has(member.id) ? labels : [])].sort() } });
  }
  return after && { ...after, members: [...has].map((value) => ({ value })) };
}

import { Problem, type MemberChange, type MemberEditor, type MemberRecord } from 'ffai-agent/sdk';
import { ENTERPRISE, type Attributes } from './attributes.ts';
import { Resources } from './entities.ts';

/** A language or time zone that is not understood is left out, so that it never holds up a deactivation. */
async function changeFor(
  editor: MemberEditor,
  user: Attributes,
  before?: MemberRecord,
): Promise<MemberChange & { email: string }> {
  const {
    userName,
    displayName,
    name,
    emails = [],
    active,
    externalId = null,
    preferredLanguage: language,
    timezone: timeZone,
  } = user;
  const email =
    (emails.find(({ primary }) => primary) ?? emails.find(({ type }) => type === 'work') ?? emails[0])?.value ?? userName!;
  const department = user[ENTERPRISE]?.department
    ?.split('>')
    .map((part) => part.trim())
    .filter(Boolean);
  return {
    email,
    externalId,
    name: [displayName, name?.formatted, `${name?.givenName ?? ''} ${name?.familyName ?? ''}`]
      .find((text) => text?.trim())
      ?.trim()
      .slice(0, 200),
    status: active === false ? 'suspended' : active && before?.status === 'suspended' ? 'active' : (before?.status ?? 'invited'),
    department: department?.length ? (await editor.department(department)).id : undefined,
    language: editor.check({ language }) ? undefined : language,
    timeZone: editor.check({ timeZone }) ? undefined : timeZone,
  };
}

/** Returns the member's id. A member who was added some other way and has this address is taken over. */
export async function saveUser(editor: MemberEditor, id: string | undefined, user: Attributes): Promise<string> {
  const [before] = await editor.find({
    ...(id ? { id } : { email: (await changeFor(editor, user)).email.toLowerCase() }),
    kind: 'person',
  });
  if (!id && before && (await editor.store.table(Resources).findOne({ id: before.id })))
    throw new Problem(409, 'member_exists', 'Another user has that email address.');
  const change = await changeFor(editor, user, before);
  if (!before) return (await editor.add(change))[0]!.id;
  await editor.update(before, change);
  return before.id;
}

export async function removeUser(editor: MemberEditor, id: string): Promise<void> {
  for (const member of await editor.find({ id })) await editor.remove(member);
  const table = editor.store.table(Resources);
  for (const { id: group, attributes } of await table.find({ type: 'Group' })) {
    const members = attributes.members?.filter(({ value }) => value !== id);
    if (members?.length !== attributes.members?.length)
      await table.update({ id: group }, { attributes: { ...attributes, members }, updatedAt: new Date() });
  }
}

// From an identity provider's claims to a member.
import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Problem, isObject, isProblem } from 'ffai-agent/sdk';
import type { JsonObject, MemberEditor, MemberRecord, Services } from 'ffai-agent/sdk';
import { Identities } from './entities.ts';
import type { Config } from './provider.ts';

interface Person {
  readonly issuer: string;
  readonly subject: string;
  /** Entra ID's subject differs for each application. Its object id does not, and is what its SCIM service can send. */
  readonly externalId: string;
  /** Only an address that the provider has verified. */
  readonly email?: string;
  readonly name?: string;
  readonly groups: string[];
}

const text = (value: unknown): string | undefined => (typeof value === 'string' && value.trim() !== '' ? value : undefined);
const isTrue = (value: unknown): boolean => [true, 'true', 1, '1'].includes(value as never);

export function personIn(claims: JsonObject, { groupsClaim }: Config): Person {
  const isEntra = text(claims.tid) !== undefined;
  const isVerified = isTrue(claims.email_verified) || (isEntra && isTrue(claims.xms_edov));
  // Past 200 groups Entra ID sends a pointer instead. Going on without them would also drop the rules that restrain their roles.
  if (claims.hasgroups || (isObject(claims._claim_names) && groupsClaim in claims._claim_names)) {
    throw new Problem(
      403,
      'too_many_groups',
      'You are in more groups than the identity provider sends. An admin must limit the claim to the groups assigned to this application.',
    );
  }
  return {
    issuer: claims.iss as string,
    subject: claims.sub as string,
    externalId: (isEntra && text(claims.oid)) || (claims.sub as string),
    email: isVerified ? text(claims.email)?.toLowerCase() : undefined,
    name: (text(claims.name) ?? text(claims.preferred_username))?.slice(0, 200),
    groups: [
      ...new Set(
        [claims[groupsClaim], isEntra && claims.roles].flat().filter((group): group is string => text(group) !== undefined),
      ),
    ].sort(),
  };
}

/** For a first sign-in: the member who asked to link, or one whom the provider's own id or a verified address names, or a new one. */
async function firstMatch(
  editor: MemberEditor,
  person: Person,
  { provision, domains }: Config,
  linking: string | undefined,
): Promise<MemberRecord> {
  const { issuer, subject, externalId, email, name } = person;
  for (const where of linking ? [{ id: linking }] : [{ externalId }, ...(email ? [{ email }] : [])]) {
    const [member] = await editor.find({ ...where, kind: 'person' });
    if (!member) continue;
    // An address can pass to someone else. Their subject is new, and they do not inherit the account.
    if (await editor.store.table(Identities).findOne({ member: member.id, issuer })) {
      throw new Problem(403, 'already_linked', 'That member signs in as another person at this identity provider. Ask an admin.');
    }
    return member;
  }
  if (!provision || (domains && !domains.some((domain) => email?.endsWith(`@${domain.toLowerCase()}`)))) {
    throw new Problem(403, 'not_a_member', 'You are not a member of this organisation. Ask an admin to invite you.');
  }
  // An address that is not verified is not even kept, or a later import could give its owner's roles to this person.
  const address = email ?? `${hash('sha256', `${issuer} ${subject}`).slice(0, 16)}@unverified.invalid`;
  return (await editor.add({ email: address, name, externalId }))[0]!;
}

/** Returns the member's id, with their groups brought up to date. */
export async function memberFor(
  { database, directory, audit }: Pick<Services, 'database' | 'directory' | 'audit'>,
  org: string,
  person: Person,
  config: Config,
  linking?: string,
): Promise<string> {
  const { issuer, subject, groups } = person;
  const known = await database.scoped(org).table(Identities).findOne({ issuer, subject });
  const [member] = known ? await directory.members(org, { id: known.member }) : [];
  if (member && linking && member.id !== linking)
    throw new Problem(403, 'already_linked', 'That account at the identity provider already signs in as another member.');
  if (member && isDeepStrictEqual(member.groups.oidc ?? [], groups)) return member.id;

  return directory
    .edit(org, { actor: 'system' }, async (editor) => {
      const record = member ? (await editor.find({ id: member.id }))[0]! : await firstMatch(editor, person, config, linking);
      if (!member) {
        await editor.store.table(Identities).upsert({ org, issuer, subject, member: record.id });
        await audit.append({ org, actor: `member:${record.id}`, type: 'identity.linked', payload: { issuer } }, editor.store);
      }
      await editor.update(record, { groups: { ...record.groups, oidc: groups } });
      return record.id;
    })
    .catch((error: unknown) => {
      // The last admin keeps the groups that make them one.
      if (member && isProblem(error) && error.code === 'last_admin') return member.id;
      throw error;
    });
}

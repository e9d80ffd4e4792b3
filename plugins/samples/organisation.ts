// The sample organisation and its members. It is known by a row of its own, never by a name that a real one could have.
import { Problem, defineEntity, isProblem, type Changer, type Member, type Services } from 'ffai-agent/sdk';

export type Used = Pick<Services, 'database' | 'directory' | 'orgs' | 'callers' | 'identity' | 'http' | 'contributions'>;

export const OPERATOR: Changer = { actor: 'operator' };

const SampleOrg = defineEntity<{ org: string }>({ table: 'sample_org', key: ['org'], fields: { org: 'uuid' } });

const PEOPLE = [
  { name: 'Sample Admin', email: 'sample.admin@example.com', role: 'admin', department: 'Sample Department A' },
  { name: 'Sample Colleague A', email: 'sample.colleague.a@example.com', role: 'member', department: 'Sample Department A' },
  { name: 'Sample Colleague B', email: 'sample.colleague.b@example.com', role: 'member', department: 'Sample Department B' },
] as const;

/** Its id. It is made if need be. */
export async function sampleOrg({ database, directory }: Used): Promise<string> {
  const find = async (): Promise<string | undefined> => (await database.unscoped().table(SampleOrg).findOne({}))?.org;
  try {
    return (
      (await find()) ??
      (await directory.create('Sample organisation', OPERATOR, (org, store) => store.table(SampleOrg).insert({ org })))
    );
  } catch (error) {
    const madeMeanwhile = isProblem(error) && error.code === 'already_exists' ? await find() : undefined;
    if (!madeMeanwhile) throw error;
    return madeMeanwhile;
  }
}

/** The admin and two colleagues. Any who are missing are added. */
export async function sampleMembers({ directory, callers }: Used, org: string): Promise<Member[]> {
  const ids = await directory.edit(org, OPERATOR, async (editor) => {
    const found: string[] = [];
    for (const { name, email, role, department } of PEOPLE) {
      let [record] = await editor.find({ email });
      record ??= (await editor.add({ name, email, roles: [role], department: (await editor.department([department])).id }))[0]!;
      found.push(record.id);
    }
    return found;
  });
  return Promise.all(
    ids.map(async (member, index) => {
      const rights = await callers.rights({ org, member });
      if (!rights)
        throw new Problem(
          409,
          'suspended',
          `The sample organisation ${org} or its member ${PEOPLE[index]!.email} is suspended. Lift that first.`,
        );
      return rights.member;
    }),
  );
}

// Who may read a document.
import { Problem, type Directory, type Member, type RouteRequest } from 'ffai-agent/sdk';

/** A reader must meet each of the three that is set. */
export interface Audience {
  readonly permission: string | null;
  readonly roles: readonly string[];
  readonly departments: readonly string[];
}

/** A condition on `knowledge_documents`, with `readerOf` as the parameter `$2`. */
export const READABLE = `($2::jsonb is null or (
  (permission is null or permission in (select jsonb_array_elements_text($2::jsonb -> 'permissions')))
  and (roles = '{}' or roles && array(select jsonb_array_elements_text($2::jsonb -> 'roles')))
  and (departments = '{}' or $2::jsonb ->> 'dataScope' = 'organisation'
    or departments && array(select jsonb_array_elements_text($2::jsonb -> 'departments')::uuid))))`;

/** Null stands for someone who reads everything. */
export function readerOf({ permissions, roles, dataScope, department, departments }: Member): string | null {
  if (permissions.includes('*')) return null;
  return JSON.stringify({ permissions, roles, dataScope, departments: department ? [department, ...departments] : departments });
}

const listed = (text?: string): string[] => [...new Set(text?.split(',').map((item) => item.trim()))];

function unknown(what: string, name: string): never {
  throw new Problem(400, 'invalid_audience', `There is no ${what} ${JSON.stringify(name)}.`);
}

/** The audience that an upload names. Its roles and departments must exist. */
export async function audienceOf({ query, org, actor }: RouteRequest, directory: Directory): Promise<Audience> {
  const [permission, roles, departments] = [
    query.permission ?? null,
    listed(query.roles),
    listed(query.departments?.toLowerCase()),
  ];
  if (roles.length + departments.length === 0) return { permission, roles, departments };
  return directory.edit(org.id, { actor }, (editor) =>
    Promise.resolve({
      permission,
      roles: roles.map((name) => editor.role(name) ?? unknown('role', name)),
      departments: departments.map((id) => (!id || editor.check({ department: id }) ? unknown('department', id) : id)),
    }),
  );
}

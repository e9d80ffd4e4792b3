import { Problem, definePlugin, type MemberEditor, type MemberRecord, type NewMember } from 'ffai-agent/sdk';
import { readSheet, type Row } from './sheet.ts';

interface Report {
  added: { row: number; email: string; name?: string; roles?: string[]; department?: string }[];
  changed: { row: number; email: string; fields: string[] }[];
  unchanged: number;
  newDepartments: string[];
  errors: { row: number; message: string }[];
}

/** Thrown to roll the transaction back, so that a dry run goes through exactly the code of a real one. */
class NotApplied extends Error {}

function listIn(cell: string | undefined, separators: RegExp): string[] | undefined {
  const parts = cell
    ?.split(separators)
    .map((part) => part.trim())
    .filter(Boolean);
  return parts?.length ? parts : undefined;
}

async function apply(editor: MemberEditor, rows: readonly Row[], report: Report): Promise<void> {
  const existing = await editor.find({});
  const byEmail = new Map(existing.map((member) => [member.email, member]));
  const owners = new Map(existing.map(({ externalId, email }) => [externalId, email]));
  const seen = new Map<string, number>();
  const [adding, changing] = [[] as NewMember[], [] as [number, MemberRecord, NewMember][]];

  for (const { number: row, cells, overflows, swallows } of rows) {
    // As a mail program copies it: "Name <address>", or "mailto:address".
    const email = (cells.email ?? '')
      .normalize('NFKC')
      .replace(/^.*<(.*)>$|^mailto:/i, '$1')
      .toLowerCase();
    const { language, timeZone, externalId, firstName, lastName } = cells;
    const name = cells.name ?? ([firstName, lastName].filter(Boolean).join(' ') || undefined);
    const roles = listIn(cells.roles, /[,;|/，；、]/)?.map((role) => editor.role(role) ?? role);
    const [member, before] = [
      { email, name, roles, language: language?.replace('_', '-'), timeZone, externalId } as NewMember,
      byEmail.get(email),
    ];
    const message =
      (overflows && 'The row has more cells than the header. Put quotation marks around a value that holds the separator.') ||
      (swallows && 'A cell runs over several lines and holds an address. A quotation mark is probably not closed.') ||
      (email === '' && 'The row has no email address.') ||
      (seen.has(email) && `${email} is also in row ${seen.get(email)}.`) ||
      (externalId && (owners.get(externalId) ?? email) !== email && `The external id belongs to ${owners.get(externalId)}.`) ||
      ((cells.department?.length ?? 0) > 1000 && 'The department is longer than 1,000 characters.') ||
      editor.check({ ...member, roles: roles ?? (before ? undefined : ['member']) }, before);
    if (!seen.has(email)) seen.set(email, row);
    if (externalId) owners.set(externalId, owners.get(externalId) ?? email);
    if (message) {
      report.errors.push({ row, message });
      continue;
    }
    const path = listIn(cells.department, /\s+\/\s+|[>\\]/);
    const department = path?.length ? await editor.department(path) : undefined;
    if (department?.isNew) report.newDepartments.push(path!.join(' > '));
    member.department = department?.id;
    if (before) changing.push([row, before, member]);
    else
      report.added[adding.push({ ...member, status: 'invited' }) - 1] = {
        row,
        email,
        name,
        roles,
        department: path?.join(' > '),
      };
  }

  await editor.add(...adding);
  for (const [row, before, member] of changing) {
    const fields = await editor.update(before, member);
    if (fields.length === 0) report.unchanged++;
    else report.changed.push({ row, email: member.email, fields });
  }
}

export default definePlugin<'directory'>(({ directory }) => ({
  routes: {
    async import(request) {
      const { dryRun, charset = /charset="?([\w-]+)/i.exec(request.raw.headers['content-type'] ?? '')?.[1] } = request.query;
      const { rows, ignoredColumns } = await readSheet(await request.bytes(), charset);
      const report: Report = { added: [], changed: [], unchanged: 0, newDepartments: [], errors: [] };
      const applied = await directory
        .edit(request.org.id, request, async (editor) => {
          await apply(editor, rows, report);
          await editor.checkAdminRemains();
          if (dryRun === 'true' || report.errors.length > 0) throw new NotApplied();
          return true;
        })
        .catch((error: unknown) => (error instanceof NotApplied ? false : Promise.reject(error as Error)));
      const result = { applied, ...report, ignoredColumns };
      if (applied || dryRun === 'true') return result;
      const [{ row, message }] = report.errors as [Report['errors'][number]];
      throw Object.assign(
        new Problem(
          422,
          'invalid_rows',
          `Nothing was imported. Rows with errors: ${report.errors.length}. Row ${row}: ${message}`,
        ),
        { fields: { errors: report.errors } },
      );
    },
  },
}));

// What can be done with projects. The manifest checks permissions and input; this checks the data scope.
import { Problem, createOnce, notFound, scopeFilter, type Asker, searchIn, searchTextOf, type Search } from 'ffai-agent/sdk';
import type { Page, Services, Table, Where } from 'ffai-agent/sdk';
import { ProjectRows, type Project } from './entities.ts';

export type Used = Pick<Services, 'database' | 'directory' | 'audit'>;
export type ProjectSearch = Search & { status?: Project['status'] };
export type ProjectChange = Partial<Pick<Project, 'name' | 'description' | 'status' | 'statusNote' | 'dueOn'>>;
export type NewProject = ProjectChange & { name: string };

export interface ShownProject extends Required<ProjectChange>, Pick<Project, 'number' | 'department'> {
  /** The name is null once the member has been removed. */
  owner: { id: string; name: string | null };
  createdAt: string;
  updatedAt: string;
}

const visibleTo = ({ member }: Asker): Where<Project> =>
  scopeFilter<Project>(member, { owner: 'owner', department: 'department' });

const searchTextFor = ({ name, description, statusNote }: Required<ProjectChange>): string =>
  searchTextOf(name, description, statusNote);

export class Projects {
  readonly #used: Used;

  constructor(used: Used) {
    this.#used = used;
  }

  async search(asker: Asker, { status, ...search }: ProjectSearch): Promise<Page<ShownProject>> {
    const where = { ...(status && { status }), ...visibleTo(asker) };
    const page = await searchIn(this.#table(asker), where, search);
    return { ...page, items: await this.#shown(asker, page.items) };
  }

  /** One outside the data scope looks the same as one that does not exist. */
  async get(asker: Asker, number: number): Promise<ShownProject> {
    const row = await this.#table(asker).findOne({ number, ...visibleTo(asker) });
    if (!row) throw notFound('project');
    return (await this.#shown(asker, [row]))[0]!;
  }

  async create(asker: Asker, input: NewProject, idempotencyKey?: string): Promise<ShownProject> {
    const { org, member } = asker;
    const { name, description = '', status = 'planned', statusNote = '', dueOn = null } = input;
    const content = { name, description, status, statusNote, dueOn };
    const now = new Date();
    const number = await createOnce(this.#used.database, ProjectRows, {
      org,
      own: { owner: member.id },
      idempotencyKey,
      input: content,
      row: {
        ...content,
        owner: member.id,
        department: member.department ?? null,
        searchText: searchTextFor(content),
        createdAt: now,
        updatedAt: now,
      },
      alongside: (number, store) =>
        this.#used.audit.append({ org, actor: `member:${member.id}`, type: 'project.created', payload: { number } }, store),
    });
    return this.get(asker, number);
  }

  /** Fields that are left out stay as they are. */
  async update(asker: Asker, number: number, change: ProjectChange): Promise<ShownProject> {
    const { org, member } = asker;
    const fields = Object.keys(change);
    if (fields.length === 0)
      throw new Problem(400, 'nothing_to_change', 'Give at least one of name, description, status, statusNote and dueOn.');
    await this.#used.database.scoped(org).transaction(async (store) => {
      const table = store.table(ProjectRows);
      if ((await table.update({ number, ...visibleTo(asker) }, { ...change, updatedAt: new Date() })) === 0)
        throw notFound('project');
      // The row is locked by now, so no other change can come between.
      await table.update({ number }, { searchText: searchTextFor((await table.findOne({ number }))!) });
      await this.#used.audit.append(
        { org, actor: `member:${member.id}`, type: 'project.changed', payload: { number, fields } },
        store,
      );
    });
    return this.get(asker, number);
  }

  #table({ org }: Asker): Table<Project> {
    return this.#used.database.scoped(org).table(ProjectRows);
  }

  async #shown({ org }: Asker, rows: readonly Project[]): Promise<ShownProject[]> {
    const owners = await this.#used.directory.members(org, { id: { $in: [...new Set(rows.map(({ owner }) => owner))] } });
    const names = new Map(owners.map(({ id, name }) => [id, name]));
    return rows.map((row) => ({
      number: row.number,
      name: row.name,
      status: row.status,
      statusNote: row.statusNote,
      description: row.description,
      dueOn: row.dueOn,
      owner: { id: row.owner, name: names.get(row.owner) ?? null },
      department: row.department,
      createdAt: row.createdAt.toISOString(),
      updatedAt: row.updatedAt.toISOString(),
    }));
  }
}

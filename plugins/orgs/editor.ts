import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Problem, holds, isProblem, rightBeyond } from 'ffai-agent/sdk';
import type {
  Changer,
  JsonObject,
  Member,
  MemberChange,
  MemberEditor,
  MemberRecord,
  NewMember,
  OrgEvent,
  Store,
  Where,
} from 'ffai-agent/sdk';
import { Departments, Members } from './entities.ts';
import { Structure, type Used } from './structure.ts';

const EMAIL = /^[^\s@<>()[\],;:"\p{C}]{1,64}@[^\s@<>()[\],;:"\p{C}]{1,189}(?<!\.)$/u;
const MEMBERS_AT_ONCE = 500;
const MOST_DEPARTMENTS = 10_000;

/** Audited with their values. The others are personal, and a chain can never be erased. */
const RIGHTS: readonly string[] = ['status', 'roles', 'groups', 'department'];

const knownLocales = new Set<string>();

function isLocale(language: string | undefined, timeZone: string | undefined): boolean {
  const key = `${language} ${timeZone}`;
  try {
    if (!knownLocales.has(key) && new Intl.DateTimeFormat(language, { timeZone }) && knownLocales.size < 1000)
      knownLocales.add(key);
    return true;
  } catch {
    return false;
  }
}

function taken(error: unknown): never {
  throw isProblem(error)
    ? new Problem(409, 'member_exists', 'A member of this organisation already has that email address or external id.')
    : error;
}

export class Editor implements MemberEditor {
  readonly store: Store;
  readonly structure: Structure;
  readonly #org: string;
  readonly #by: Changer;
  readonly #events: OrgEvent[] = [];
  #hasLostAdmin = false;

  /** Runs the work as one change to the organisation. */
  static edit<T>(used: Used, org: string, by: Changer, work: (editor: Editor) => Promise<T>, transaction?: Store): Promise<T> {
    return used.snapshots.change(org, transaction ?? used.database.scoped(org), async (store) => {
      const editor = new Editor(org, by, store, await Structure.load(org, store, used.contributions));
      const result = await work(editor);
      await editor.checkAdminRemains();
      await used.audit.append(editor.#events, store);
      return result;
    });
  }

  constructor(org: string, by: Changer, store: Store, structure: Structure) {
    this.#org = org;
    this.#by = by;
    this.store = store;
    this.structure = structure;
  }

  record(type: string, payload: JsonObject): void {
    this.#events.push({ org: this.#org, actor: this.#by.actor, type, payload });
  }

  find(where: Where<MemberRecord>): Promise<MemberRecord[]> {
    return this.store.table(Members).find({ ...where, org: this.#org });
  }

  role(name: string): string | undefined {
    return this.structure.roles.get(name.toLowerCase())?.name;
  }

  /** Names what a role gives that whoever makes the change does not have. */
  beyondChanger(rights: Parameters<typeof rightBeyond>[0]): string | undefined {
    return this.#changer && rightBeyond(rights, this.#changer);
  }

  /** The member who makes the change, unless nothing is beyond them. */
  get #changer(): Member | undefined {
    const { principal } = this.#by;
    return principal?.kind === 'member' && !holds(principal.member, '*') ? principal.member : undefined;
  }

  check(change: MemberChange, before?: MemberRecord): string | undefined {
    return this.#problemWith(change, before)?.message;
  }

  async add(...members: NewMember[]): Promise<MemberRecord[]> {
    const records = members.map((given): MemberRecord => {
      const member = this.#checked({ roles: ['member'], ...this.#tidy(given) }) as NewMember;
      const usual = {
        kind: 'person',
        status: 'active',
        name: member.email.split('@')[0]!,
        department: null,
        externalId: null,
        language: 'en',
        timeZone: 'UTC',
      } as const;
      return {
        ...usual,
        roles: [],
        groups: {},
        ...member,
        id: randomUUID(),
        org: this.#org,
        generation: 0,
        hasJoined: false,
        createdAt: new Date(),
      };
    });
    for (let at = 0; at < records.length; at += MEMBERS_AT_ONCE)
      await this.store
        .table(Members)
        .insert(...records.slice(at, at + MEMBERS_AT_ONCE))
        .catch(taken);
    for (const { id, kind, status, roles, department } of records)
      this.record('member.added', { member: id, kind, status, roles, department });
    return records;
  }

  async update(member: MemberRecord, given: MemberChange): Promise<string[]> {
    const entries = Object.entries(this.#tidy(given)).filter(
      ([field, value]) => !isDeepStrictEqual(member[field as keyof MemberRecord], value),
    );
    if (entries.length === 0) return [];
    const change = this.#checked(Object.fromEntries(entries), member);
    const generation = member.generation + (change.status === 'suspended' ? 1 : 0);
    await this.store
      .table(Members)
      .update({ id: member.id }, { ...change, generation })
      .catch(taken);
    if (this.#isAdmin(member) && !this.#isAdmin({ ...member, ...change })) this.#hasLostAdmin = true;
    const fields = entries.map(([field]) => field);
    const type = change.status === 'suspended' ? 'member.suspended' : 'member.changed';
    this.record(type, { member: member.id, fields, ...Object.fromEntries(entries.filter(([field]) => RIGHTS.includes(field))) });
    Object.assign(member, change, { generation });
    return fields;
  }

  async remove(member: MemberRecord): Promise<void> {
    this.#checked({}, member);
    await this.store.table(Members).delete({ id: member.id });
    this.#hasLostAdmin ||= this.#isAdmin(member);
    this.record('member.removed', { member: member.id });
  }

  async department(path: readonly string[]): Promise<{ id: string; isNew: boolean }> {
    let [id, isNew] = [null as string | null, false];
    for (const name of path) {
      const found = this.structure.childNamed(id, name);
      [id, isNew] = found ? [found.id, false] : [await this.addDepartment(id, name), true];
    }
    return { id: id!, isNew };
  }

  async addDepartment(parent: string | null, name: string): Promise<string> {
    if (this.structure.departments.size >= MOST_DEPARTMENTS)
      throw new Problem(409, 'too_many_departments', `An organisation has at most ${MOST_DEPARTMENTS} departments.`);
    const department = { id: randomUUID(), org: this.#org, parent, name };
    await this.store.table(Departments).insert(department);
    this.structure.addDepartment(department);
    this.record('department.added', { department: department.id, parent, name });
    return department.id;
  }

  /** Makes the change fail if it turns out to leave no admin where there is one now. */
  async keepAnAdmin(): Promise<void> {
    this.#hasLostAdmin ||= await this.#hasAdmin();
  }

  async checkAdminRemains(): Promise<void> {
    if (this.#hasLostAdmin && !(await this.#hasAdmin()))
      throw new Problem(409, 'last_admin', 'This would leave the organisation without an admin. Make someone else one first.');
    this.#hasLostAdmin = false;
  }

  async #hasAdmin(): Promise<boolean> {
    return (await this.find({ status: 'active', kind: 'person' })).some((member) => this.#isAdmin(member));
  }

  /** A service account or someone who has yet to sign in could not take over, so neither counts. */
  #isAdmin(member: MemberRecord): boolean {
    return (
      member.kind === 'person' &&
      member.status === 'active' &&
      member.hasJoined &&
      this.structure.rolesOf(member).some(({ name }) => name === 'admin')
    );
  }

  #tidy<T extends MemberChange>(change: T): T {
    const tidy = {
      ...change,
      email: change.email?.normalize('NFKC').trim().toLowerCase(),
      department: change.department && change.department.toLowerCase(),
      roles: change.roles && [...new Set(change.roles)].sort(),
    };
    return Object.fromEntries(Object.entries(tidy).filter(([, value]) => value !== undefined)) as T;
  }

  #checked(change: MemberChange, before?: MemberRecord): MemberChange {
    const problem = this.#problemWith(change, before);
    if (problem) throw problem;
    return change;
  }

  #problemWith(change: MemberChange, before?: MemberRecord): Problem | undefined {
    const { email, name, roles = [], department, language, timeZone } = change;
    const invalid = (message: string): Problem => new Problem(400, 'invalid_member', message);
    const unknown = roles.find((role) => !this.structure.roles.has(role));
    if (email !== undefined && !EMAIL.test(email))
      return invalid(`${JSON.stringify(email.slice(0, 100))} is not an email address.`);
    if (name !== undefined && (name.trim() === '' || name.length > 200)) return invalid('A name has 1 to 200 characters.');
    if (unknown !== undefined)
      return invalid(
        `There is no role ${JSON.stringify(unknown.slice(0, 100))}. The roles are: ${[...this.structure.roles.keys()].join(', ')}.`,
      );
    if (department && !this.structure.departments.has(department)) return invalid('There is no such department.');
    if (!isLocale(language, undefined)) return invalid('The language must be a tag such as "en" or "zh-CN".');
    if (!isLocale(undefined, timeZone)) return invalid('The time zone must be a name such as "Europe/Paris".');
    return this.#changer && this.#overreach(this.#changer, change, before);
  }

  #overreach(changer: Member, change: MemberChange, before?: MemberRecord): Problem | undefined {
    const after = { groups: {}, ...before, ...this.#tidy(change) } as MemberRecord;
    // Whoever manages members can give others what plugins give every member, or each new plugin would stop them.
    const giver =
      before?.id === changer.id ? changer : { ...changer, permissions: [...changer.permissions, ...this.structure.usual] };
    const beyond = [before, after]
      .map((record) => record?.roles && rightBeyond(this.structure.memberOf(record), giver))
      .find(Boolean);
    if (beyond) return new Problem(403, 'forbidden', `That member has or would have ${beyond}, which you do not.`);
    // Whoever sets these can sign in as the member.
    if (
      before?.hasJoined &&
      (after.email !== before.email || after.externalId !== before.externalId) &&
      !holds(changer, 'plugins.manage')
    ) {
      return new Problem(403, 'forbidden', 'Only an admin can change the address or external id of a member who has signed in.');
    }
  }
}

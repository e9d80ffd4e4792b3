// Every skill that there is, from folders, plugins and the database, and which of them a member has.
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import {
  PRODUCT_FOLDER,
  holds,
  memoise,
  messageOf,
  readSkill,
  textIn,
  type Contribution,
  type Org,
  type ParsedSkill,
  type Rights,
  type Services,
} from 'ffai-agent/sdk';
import { Files, Versions } from './entities.ts';

export type Used = Pick<
  Services,
  | 'database'
  | 'snapshots'
  | 'contributions'
  | 'callers'
  | 'orgs'
  | 'tools'
  | 'turns'
  | 'policy'
  | 'settings'
  | 'secrets'
  | 'redaction'
  | 'audit'
  | 'log'
>;

export interface Held extends ParsedSkill {
  readonly source: 'bundled' | 'plugin' | 'organisation' | 'member';
  readonly version?: number;
  readonly files: readonly string[];
  read(path: string): Promise<string | undefined>;
}

export class Library {
  readonly folders: string[];
  /** Why each skill in a folder or a plugin that could not be read could not. */
  readonly problems = new Map<string, string>();
  readonly #used: Used;
  #bundled: readonly Held[] | undefined;

  constructor(used: Used) {
    this.#used = used;
    const own = join(PRODUCT_FOLDER, 'skills');
    this.folders = [own, ...(used.settings.env.FFAI_SKILLS ? [used.settings.env.FFAI_SKILLS] : [])];
  }

  /** The folders are read again when next needed. */
  forget(): void {
    this.#bundled = undefined;
    this.problems.clear();
  }

  /** By name. The organisation's replace a plugin's, which replace the bundled ones. */
  async shared(who: { org: Org }): Promise<Map<string, Held>> {
    const stored = await this.#used.snapshots.read(who.org.id, this.#load);
    const ofPlugins = this.#used.contributions
      .list('skills')
      .filter(({ plugin }) => plugin.isOn(who))
      .flatMap(this.#ofPlugin);
    return new Map([...this.#inFolders, ...ofPlugins, ...(stored.get(who.org.id) ?? [])].map((skill) => [skill.name, skill]));
  }

  /** All that a member has uploaded, in use or not. */
  async own(org: string, member: string): Promise<readonly Held[]> {
    return (await this.#used.snapshots.read(org, this.#load)).get(member) ?? [];
  }

  /** A member's own add to the shared ones, and replace none. The list is the same until something changes. */
  of(rights: Rights, channel: string): Promise<readonly Held[]> {
    const lists = this.#kept(rights)(this.#inFolders);
    if (!lists.has(channel))
      lists
        .set(channel, this.#usable(rights, channel))
        .get(channel)!
        .catch(() => lists.delete(channel));
    return lists.get(channel)!;
  }

  readonly #kept = memoise((_rights: Rights) =>
    memoise((_bundled: readonly Held[]) => new Map<string, Promise<readonly Held[]>>()),
  );

  async #usable(rights: Rights, channel: string): Promise<readonly Held[]> {
    const { org, member } = rights;
    const shared = await this.shared(rights);
    const all = [
      ...shared.values(),
      ...(holds(member, 'skills.own') ? await this.own(org.id, member.id) : []).filter(({ name }) => !shared.has(name)),
    ];
    const tools = all.some(({ requires }) => requires.tools.length > 0)
      ? await this.#used.policy.visible({ rights, channel, mode: 'default', plan: false }, await this.#used.tools.catalog(rights))
      : [];
    return all.filter(
      ({ requires }) =>
        requires.permissions.every((code) => holds(member, code)) &&
        requires.tools.every((name) => tools.some((tool) => tool.name === name)),
    );
  }

  get #inFolders(): readonly Held[] {
    const inside = (root: string): string[] =>
      existsSync(root)
        ? readdirSync(root, { withFileTypes: true })
            .filter((entry) => entry.isDirectory() && !entry.name.startsWith('.'))
            .map(({ name }) => join(root, name))
        : [];
    return (this.#bundled ??= this.folders.flatMap(inside).flatMap((folder) => this.#fromFolder(folder, 'bundled')));
  }

  readonly #ofPlugin = memoise(({ plugin, spec }: Contribution<'skills'>) =>
    this.#fromFolder(join(plugin.folder, spec.path), 'plugin'),
  );

  #fromFolder(folder: string, source: Held['source']): Held[] {
    try {
      const skill = readSkill(folder);
      const read = async (path: string): Promise<string | undefined> =>
        skill.files.includes(path) ? textIn(readFileSync(join(folder, path))) : undefined;
      return [{ ...skill, source, read }];
    } catch (error) {
      this.problems.set(folder, messageOf(error));
      this.#used.log.warn({ folder }, `A skill is left out. ${messageOf(error)}`);
      return [];
    }
  }

  readonly #load = async (org: string): Promise<Map<string, Held[]>> => {
    const [store, byOwner] = [this.#used.database.scoped(org), new Map<string, Held[]>()];
    for (const { owner, name, version, skill } of await store
      .table(Versions)
      .find({ latest: true }, { orderBy: { name: 'asc' } })) {
      const read = async (path: string): Promise<string | undefined> =>
        (await store.table(Files).findOne({ owner, name, version, path }))?.text;
      if (!byOwner.has(owner)) byOwner.set(owner, []);
      byOwner.get(owner)!.push({ ...skill, source: owner === org ? 'organisation' : 'member', version, read });
    }
    return byOwner;
  };
}

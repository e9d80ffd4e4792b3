// What a member may bind to a schedule, as their rights stand now.
import { Problem, type CatalogTool, type Rights } from 'ffai-agent/sdk';
import { CHANNEL, type Used } from './schedule.ts';

export interface Place {
  readonly name: string;
  readonly title: string;
  readonly reaches: boolean;
}

export async function placesOf({ contributions, notify, settings }: Used, rights: Rights): Promise<Place[]> {
  const { org, member } = rights;
  const others = contributions
    .list('destinations')
    .filter(({ plugin }) => plugin.isOn(rights))
    .map(async ({ name, spec, plugin, load }) => ({
      name,
      title: plugin.translate(spec.title, member.language),
      reaches: await (await load()).reaches({ org: org.id, member: member.id }),
    }));
  const mail = {
    name: 'mail',
    title: settings.plugin.translate('Email', member.language),
    reaches: !member.email.endsWith('.invalid'),
  };
  return [...(notify.canMail ? [mail] : []), ...(await Promise.all(others))];
}

/** Those that the schedule has `already` stay, even if they cannot be reached just now. */
export async function readPlaces(
  used: Used,
  rights: Rights,
  typed: readonly string[],
  already: readonly string[] = [],
): Promise<string[]> {
  const names = [...new Set(typed.map((name) => name.toLowerCase().replace(/^e-?mail$/, 'mail')))].filter(
    (name) => name !== 'inbox',
  );
  const added = names.filter((name) => !already.includes(name));
  const places = added.length > 0 ? await placesOf(used, rights) : [];
  for (const name of added) {
    const place = places.find((each) => each.name === name);
    const known = ['inbox', ...places.map((each) => each.name)].join(', ');
    if (!place) throw new Problem(400, 'invalid_destination', `There is no destination "${name}" here. There are: ${known}.`);
    if (!place.reaches)
      throw new Problem(400, 'invalid_destination', `${place.title} cannot reach you yet. Set it up first, or leave it out.`);
  }
  return names;
}

/** Only the mode `bypass` runs a destructive call unasked, so only those who may use that can approve one beforehand. */
export async function approvable({ tools, policy }: Used, rights: Rights): Promise<CatalogTool[]> {
  const visible = await policy.visible({ rights, channel: CHANNEL, mode: 'default', plan: false }, await tools.catalog(rights));
  const mayDestroy = await policy.allowsMode(rights, 'bypass');
  return visible.filter(({ effect }) => effect === 'write' || (effect === 'destructive' && mayDestroy));
}

export async function stillApproved(used: Used, rights: Rights, rules: readonly string[]): Promise<string[]> {
  const tools = rules.length > 0 ? await approvable(used, rights) : [];
  return rules.filter((rule) => tools.some(({ name }) => name === rule.split('(')[0]!.trim()));
}

export async function readApproved(
  used: Used,
  rights: Rights,
  typed: readonly string[],
  already: readonly string[] = [],
): Promise<string[]> {
  const rules = [...new Set(typed.map((rule) => rule.trim()))];
  for (const rule of rules) used.policy.checkRule(rule);
  const good = [...already, ...(await stillApproved(used, rights, rules))];
  const bad = rules.find((rule) => !good.includes(rule));
  if (bad === undefined) return rules;
  throw new Problem(
    400,
    'invalid_approval',
    `${bad} cannot be pre-approved. Give the whole name of a tool of yours that writes, such as notebook_save. Reads need no approval, and a destructive tool needs the right to the mode bypass.`,
  );
}

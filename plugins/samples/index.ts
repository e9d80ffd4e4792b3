import { Problem, definePlugin, messageOf, type Contribution, type Member } from 'ffai-agent/sdk';
import { OPERATOR, sampleMembers, sampleOrg, type Used } from './organisation.ts';

interface Demo {
  org: string;
  members: Member[];
  /** What to try, for each plugin. */
  hints: string[];
  failure?: Problem;
  hasFounded: boolean;
}

export default definePlugin<keyof Used>((used) => {
  const { database, directory, orgs, callers, identity, http, contributions } = used;

  /** Returns what to try. A plugin that an admin has switched off there stays off. */
  async function fill(id: string, members: readonly Member[], { plugin, load }: Contribution<'samples'>): Promise<string> {
    const org = (await orgs.get(id))!;
    if (!plugin.isOn({ org })) {
      if (org.plugins.has(plugin.id)) return 'Left out, since it has been switched off in the sample organisation.';
      await directory.setPlugin(id, plugin.id, { enabled: true }, OPERATOR);
    }
    return (await load())(id, members);
  }

  async function prepare(): Promise<Demo> {
    // The first organisation is the installation's own: `ffai link` leads there, and so must not lead to the samples.
    const founder = await database.unscoped().transaction((store) => directory.found({}, store));
    const org = await sampleOrg(used);
    const members = await sampleMembers(used, org);
    await contributions.reload();
    const hints: string[] = [];
    const failed: string[] = [];
    for (const entry of contributions.list('samples')) {
      const hint = await fill(org, members, entry).catch((error: unknown) => {
        failed.push(`${entry.plugin.id} (${messageOf(error)})`);
        return 'Failed.';
      });
      hints.push(`${entry.plugin.id}: ${hint}`);
    }
    const failure =
      failed.length > 0
        ? new Problem(409, 'samples_failed', `The samples of ${failed.join(', ')} could not be added.`)
        : undefined;
    return { org, members, hints, failure, hasFounded: founder !== undefined };
  }

  return {
    cli: {
      async demo({ print }) {
        const { org, members, hints, failure, hasFounded } = await prepare();
        print(
          `The sample organisation (${org}) holds only fictitious records. Sign in, and send a line that starts with "call".`,
        );
        for (const hint of hints) print(`\n${hint.replaceAll('\n', '\n  ')}`);
        print('\nEach link signs in once, while the server runs (npm start). Run this again for new ones.');
        for (const { id: member, name } of members)
          print(`  ${name}: ${http.url}/#link=${await identity.createLink({ org, member }, 'operator')}`);
        if (hasFounded) print('\nYour own organisation is separate, and empty. `ffai link` prints a new link for its admin.');
        if (failure) throw failure;
      },
    },
    routes: {
      async demo({ response }) {
        const { org, members, hints, failure } = await prepare();
        if (failure) throw failure;
        await identity.signIn((await callers.rights({ org, member: members[0]!.id }))!, 'operator', response);
        return { org, hints };
      },
    },
  };
});

import { definePlugin, messageOf, type Contribution, type Member } from 'ffai-agent/sdk';
import { OPERATOR, sampleMembers, sampleOrg, type Used } from './organisation.ts';

export default definePlugin<keyof Used>((used) => {
  const { database, directory, orgs, identity, http, contributions } = used;

  /** Returns what to try. A plugin that an admin has switched off there stays off. */
  async function fill(id: string, members: readonly Member[], { plugin, load }: Contribution<'samples'>): Promise<string> {
    const org = (await orgs.get(id))!;
    if (!plugin.isOn({ org })) {
      if (org.plugins.has(plugin.id)) return 'Left out, since it has been switched off in the sample organisation.';
      await directory.setPlugin(id, plugin.id, { enabled: true }, OPERATOR);
    }
    return (await load())(id, members);
  }

  return {
    cli: {
      async demo({ print }) {
        // The first organisation is the installation's own: `ffai link` leads there, and so must not lead to the samples.
        const first = await database.unscoped().transaction((store) => directory.found({}, store));
        const org = await sampleOrg(used);
        const members = await sampleMembers(used, org);
        print(
          `The sample organisation (${org}) holds only fictitious records. Sign in, and send a line that starts with "call".`,
        );

        await contributions.reload();
        const failed: string[] = [];
        for (const entry of contributions.list('samples')) {
          const hints = await fill(org, members, entry).catch((error: unknown) => {
            failed.push(entry.plugin.id);
            return `Failed. ${messageOf(error)}`;
          });
          print(`\n${entry.plugin.id}: ${hints.replaceAll('\n', '\n  ')}`);
        }

        print('\nEach link signs in once, while the server runs (npm start). Run this again for new ones.');
        for (const { id: member, name } of members)
          print(`  ${name}: ${http.url}/#link=${await identity.createLink({ org, member }, 'operator')}`);
        if (first) print('\nYour own organisation is separate, and empty. `ffai link` prints a new link for its admin.');
        if (failed.length > 0) throw new Error(`The samples of ${failed.join(', ')} could not be added.`);
      },
    },
  };
});

import { definePlugin, type Caller } from 'ffai-agent/sdk';
import { sendFile } from './page.ts';
import { routesFor, type Used } from './routes.ts';

export default definePlugin<keyof Used | 'http' | 'identity' | 'directory'>((services) => {
  const { http, identity, directory } = services;
  // In the fragment, which a browser sends to no server and no proxy logs.
  const linkFor = async (member?: Caller): Promise<string> =>
    `${http.url}/#link=${await identity.createLink(member, 'operator')}`;

  return {
    routes: {
      ...routesFor(services),
      page: (request) => sendFile(request, 'index.html'),
      asset: (request) => sendFile(request, `assets/${request.params.file}`),
    },
    startup: {
      async firstLink(print) {
        if (await directory.isEmpty()) print(`Open this one-time link to sign in as the first admin: ${await linkFor()}`);
      },
    },
    cli: {
      async link({ args: [email], print }) {
        const members = !email && (await directory.isEmpty()) ? [undefined] : await directory.memberships(email);
        if (members.length === 0)
          throw new Error(
            email
              ? `No organisation has the member ${email}.`
              : 'No organisation has an admin. Give the email address of a member.',
          );
        for (const member of members) print(await linkFor(member));
      },
    },
  };
});

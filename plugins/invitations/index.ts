import { Problem, definePlugin, isUuid, notFound, type MemberRecord, type NewMember, type RouteRequest } from 'ffai-agent/sdk';

export default definePlugin<'directory' | 'identity' | 'notify' | 'http' | 'callers' | 'settings' | 'log'>(
  ({ directory, identity, notify, http, callers, settings, log }) => {
    const linkFor = async (org: string, member: string, actor: RouteRequest['actor']): Promise<string> =>
      `${http.url}/#link=${await identity.createLink({ org, member }, actor)}`;

    const mail = (to: string, orgName: string, link: string): Promise<void> =>
      notify.mail({
        to,
        subject: `Sign in to ${orgName} on FFAI Agent`,
        text: `This link signs you in to ${orgName}. It works once, within three days.\n\n${link}\n\nIf you did not expect it, you can ignore it.\n`,
      });

    /** Whoever invites sees the link only when it could not be mailed. */
    async function invite({ org, actor }: RouteRequest, { id, email }: MemberRecord): Promise<object> {
      const link = await linkFor(org.id, id, actor);
      const mailed =
        notify.canMail &&
        (await mail(email, org.name, link).then(
          () => true,
          (err: unknown) => (log.warn({ err }, 'An invitation could not be mailed.'), false),
        ));
      return { id, mailed, link: mailed ? undefined : link };
    }

    /** Where an identity provider decides who gets in, a link by mail would be a way around it. */
    async function mailLinks(email: string): Promise<void> {
      for (const caller of await directory.memberships(email)) {
        const rights = await callers.rights(caller);
        if (!rights || !settings.plugin.isOn(rights) || rights.org.plugins.get('oidc')?.enabled) continue;
        await mail(rights.member.email, rights.org.name, await linkFor(caller.org, caller.member, 'system'));
      }
    }

    return {
      routes: {
        mail: () => ({ canMail: notify.canMail }),

        async invite(request) {
          const member = await request.body<NewMember>();
          return invite(
            request,
            await directory.edit(
              request.org.id,
              request,
              async (editor) => (await editor.add({ ...member, status: 'invited' }))[0]!,
            ),
          );
        },

        async inviteAgain(request) {
          const id = request.params.id!;
          const member = await directory.edit(request.org.id, request, async (editor) => {
            const [found] = isUuid(id) ? await editor.find({ id }) : [];
            if (!found) throw notFound('member');
            if (found.hasJoined)
              throw new Problem(
                409,
                'not_invited',
                'That member has signed in before, so only they or the operator can get a link.',
              );
            const refusal = editor.check({}, found);
            if (refusal) throw new Problem(403, 'forbidden', refusal);
            return found;
          });
          return invite(request, member);
        },

        // The answer is the same, and as quick, whether or not the address is a member's.
        async requestLink({ body, address }) {
          const { email } = await body<{ email: string }>();
          if (!notify.canMail) throw new Problem(409, 'no_mail', 'This server sends no mail. Ask the operator for a link.');
          const send = async (): Promise<void> =>
            void mailLinks(email).catch((err: unknown) => log.warn({ err }, 'A sign-in link could not be mailed.'));
          await identity.attempt(address, send, { countsAlwaysAs: 'mail' });
        },
      },
    };
  },
);

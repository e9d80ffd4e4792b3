import { configOf, definePlugin, isObject, type CallContext, type Response, type Rights, type Skills } from 'ffai-agent/sdk';

interface Command {
  readonly name: string;
  readonly description: string;
  /** Its reply may be about the member, so it does not run in a group. */
  readonly isPersonal?: boolean;
  run(words: string, call: CallContext): Promise<Response>;
}

const LONGEST_REPLY = 50_000;
const PERSONAL = 'Send this command in your personal chat: its answer is not for a group.';
const UNKNOWN = 'There is no command /{name}. /help lists yours.';

export default definePlugin<'contributions' | 'policy' | 'callers' | 'secrets' | 'skills' | 'settings'>(
  ({ contributions, policy, callers, secrets, skills, settings }) => {
    async function declared(rights: Rights, channel: string): Promise<Command[]> {
      const commands: Command[] = [];
      for (const { name, spec, plugin, load } of contributions.list('commands')) {
        if (!(await policy.isAvailable({ rights, channel, mode: 'default', plan: false }, { ...spec, plugin }))) continue;
        const translated = (text: string): string => plugin.translate(text, rights.member.language);
        const run: Command['run'] = async (words, call) => {
          const given: unknown = await (
            await load()
          )(words, { ...call, config: configOf(plugin, rights.org, await secrets.of(rights.org.id)) });
          const { reply, context, reset } = isObject(given) ? given : { reply: given, context: undefined, reset: undefined };
          if (typeof (reply ?? context) !== 'string') throw new Error(`The command /${name} returned no text.`);
          const text = (value: unknown): string | undefined =>
            typeof value === 'string' ? value.slice(0, LONGEST_REPLY) : undefined;
          return {
            reply: text(typeof reply === 'string' ? translated(reply) : reply),
            context: text(context),
            reset: reset === true && plugin.lock.runtime === 'process',
          };
        };
        commands.push({ name: name.toLowerCase(), description: translated(spec.description), isPersonal: !spec.shareable, run });
      }
      return commands;
    }

    /** The first of a name wins, so that no plugin or skill can stand in for /help or /reset. */
    async function available(call: Parameters<Skills['list']>[0]): Promise<Command[]> {
      const rights = await callers.rights(call.caller);
      const ofSkills = (await skills.list(call))
        .filter(({ isUserInvocable }) => isUserInvocable)
        .map(({ name, description, body, allowedTools }): Command => ({
          name,
          description,
          run: async (words) => ({
            context: `The member has invoked the skill "${name}". Follow it now.\n\n${body.replaceAll('$ARGUMENTS', () => words)}`,
            topic: `skill:${name}`,
            allowedTools,
          }),
        }));
      const all = [...(rights ? await declared(rights, call.channel) : []), ...ofSkills];
      return all.filter(({ name }, index) => all.findIndex((other) => other.name === name) === index);
    }

    return {
      responders: {
        // A path such as /etc/hosts is no command, and goes to the model as it is.
        async slash(text, call) {
          const [, name, words = ''] = /^\/([\p{L}\p{N}_-]+)(?:\s+([^]*))?$/u.exec(text) ?? [];
          if (!name) return undefined;
          const command = (await available(call)).find((candidate) => candidate.name === name.toLowerCase());
          if (call.session.shared && command?.isPersonal)
            return { reply: settings.plugin.translate(PERSONAL, call.member.language) };
          return command
            ? command.run(words, call)
            : words
              ? undefined
              : { reply: settings.plugin.translate(UNKNOWN, call.member.language).replace('{name}', name) };
        },
      },
      commands: {
        help: async (_words, call) =>
          (await available(call))
            .filter(({ isPersonal }) => !(isPersonal && call.session.shared))
            .map(({ name, description }) => `/${name}: ${description.split(/(?<=\.)\s|\n/)[0]!.slice(0, 200)}`)
            .join('\n'),
        reset: () => ({ reply: 'The conversation so far is forgotten. It stays in your history.', reset: true }),
      },
      routes: {
        list: async ({ caller }) => ({
          commands: (await available({ caller, channel: 'web' })).map(({ name, description }) => ({ name, description })),
        }),
      },
    };
  },
);

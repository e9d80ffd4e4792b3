import { Problem, definePlugin, isProblem } from 'ffai-agent/sdk';
import { botIn, faultIn } from './bot.ts';
import { channelOn } from './channel.ts';
import type { Microsoft } from './microsoft.ts';
import { setupRoutes } from './setup.ts';

const unverified = (): Problem => new Problem(401, 'unauthenticated', 'This needs a token that Microsoft issued for this bot.');

export default definePlugin<'messaging' | 'egress' | 'settings' | 'http' | 'log' | 'directory' | 'contributions'>((used) => {
  const { messaging, settings, http } = used;
  const bot = botIn(settings.env);
  let connected: Promise<Microsoft> | undefined;

  async function microsoft(): Promise<Microsoft> {
    if (!bot) throw new Problem(409, 'not_set_up', faultIn(settings.env)!);
    return (connected ??= import('./microsoft.js').then(({ connect }) => connect(bot, used)));
  }

  return {
    chatChannels: { teams: channelOn(microsoft) },

    destinations: {
      teams: {
        reaches: (member) => messaging.reaches(member),
        deliver: (member, notification) => messaging.deliver(member, notification),
      },
    },

    renderers: {
      async cards(display, { member: { language } }) {
        const { displayCard } = await import('./cards/display.js');
        const url = `${http.url}/#/app/displays/${display.id}/${display.version}`;
        return displayCard(display, { language, url, t: (text) => settings.plugin.translate(text, language) });
      },
    },

    routes: {
      ...setupRoutes(used, bot, microsoft),

      async messages(request) {
        const { authorization } = request.raw.headers;
        if (!bot || !authorization) throw unverified();
        // The token is checked against the body, so one that cannot be read proves nothing.
        const activity = await request.body<Record<string, unknown>>().catch((error: unknown) => {
          throw isProblem(error) ? unverified() : error;
        });
        const teams = await microsoft();
        if (!(await teams.verify(authorization, activity))) throw unverified();
        const inbound = teams.inboundOf(activity);
        if (inbound) await messaging.receive(inbound);
        if (activity.type !== 'invoke' || !inbound) return {};
        const value = settings.plugin.translate('Sent.', inbound.user.language ?? 'en');
        return { statusCode: 200, type: 'application/vnd.microsoft.activity.message', value };
      },
    },
  };
});

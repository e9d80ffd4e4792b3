// The zip file that an admin uploads to Teams.
import type { JsonObject } from 'ffai-agent/sdk';
import { zipSync } from 'fflate';
import sharp from 'sharp';
import { clip } from './cards/elements.ts';

export interface AppDetails {
  readonly botId: string;
  readonly url: string;
  readonly name: string;
  readonly organisation: string;
  readonly commands: readonly { title: string; description: string }[];
  t(this: void, text: string): string;
}

const [VERSION, ACCENT, SCOPES] = ['1.19', '#4f46e5', ['personal', 'groupChat', 'team']];
const MARK =
  '<path d="M22 47V17h22M22 32h10M43.5 32h.1" fill="none" stroke="#fff" stroke-width="7" stroke-linecap="round" stroke-linejoin="round"/>';

const iconOf = (size: number, viewBox: string, content: string): Promise<Buffer> =>
  sharp(
    Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="${size}" height="${size}" viewBox="${viewBox}">${content}</svg>`),
  )
    .png()
    .toBuffer();

/** Teams takes an upload as an update only if its version is higher, so the version is the time. */
function versionAt(now: Date): string {
  const [date, time] = now.toISOString().split(/[T.]/) as [string, string];
  return `1.${date.replaceAll('-', '')}.${Number(time.replaceAll(':', ''))}`;
}

const manifestOf = ({ botId, url, name, organisation, commands, t }: AppDetails): JsonObject => ({
  $schema: `https://developer.microsoft.com/json-schemas/teams/v${VERSION}/MicrosoftTeams.schema.json`,
  manifestVersion: VERSION,
  version: versionAt(new Date()),
  id: botId,
  developer: { name: clip(organisation, 32), websiteUrl: url, privacyUrl: url, termsOfUseUrl: url },
  name: { short: name, full: clip(`${name} · ${organisation}`, 100) },
  description: {
    short: t("Your organisation's agent."),
    full: t(
      'Write to it in a personal chat, or mention it in a group. It works with your rights, and asks before it changes anything.',
    ),
  },
  icons: { color: 'color.png', outline: 'outline.png' },
  accentColor: ACCENT,
  bots: [
    {
      botId,
      scopes: SCOPES,
      supportsFiles: true,
      isNotificationOnly: false,
      commandLists: [
        {
          scopes: ['personal'],
          commands: commands
            .filter(({ title }) => title.length <= 32)
            .slice(0, 10)
            .map(({ title, description }) => ({ title, description: clip(description, 128) })),
        },
      ],
    },
  ],
  validDomains: [new URL(url).hostname],
});

export const packageOf = async (details: AppDetails): Promise<Uint8Array> =>
  zipSync({
    'manifest.json': Buffer.from(JSON.stringify(manifestOf(details), null, 2)),
    'color.png': await iconOf(192, '0 0 64 64', `<rect width="64" height="64" fill="${ACCENT}"/>${MARK}`),
    'outline.png': await iconOf(32, '13 12 40 40', MARK),
  });

// All that needs Microsoft's SDK, which takes about 30 MB and so is loaded on first use.
import { cloudFromName, withOverrides } from '@microsoft/teams.api';
import type { ChatChannel, Services } from 'ffai-agent/sdk';
import { inboundOf } from './activities.ts';
import { fetchAttachment } from './attachments.ts';
import type { Bot } from './bot.ts';
import { connectorFor } from './connector.ts';
import { senderFor, type Sender } from './sender.ts';
import { tokenFor, type Token } from './token.ts';
import { verifierFor, type Verify } from './verify.ts';

export interface Microsoft extends Sender, Required<Pick<ChatChannel, 'fetch'>> {
  readonly token: Token;
  readonly verify: Verify;
  readonly inboundOf: typeof inboundOf;
}

export async function connect(bot: Bot, used: Pick<Services, 'egress' | 'log'>): Promise<Microsoft> {
  const cloud = withOverrides(cloudFromName(bot.cloud), { loginEndpoint: bot.loginUrl, openIdMetadataUrl: bot.metadataUrl });
  const token = tokenFor(bot, cloud, used.egress);
  return {
    ...senderFor(bot, connectorFor(cloud, token, used.egress)),
    token,
    inboundOf,
    verify: await verifierFor(bot, cloud, token, used),
    fetch: (...request) => fetchAttachment(used.egress, token, ...request),
  };
}

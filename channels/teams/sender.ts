// Messages, cards and streams as Teams takes them. Each method makes one attempt.
import type { Chat, ChatChannel, ChatStreaming, JsonObject, Outbound } from 'ffai-agent/sdk';
import type { Bot } from './bot.ts';
import { clip, fits, type Element } from './cards/elements.ts';
import { requestCard } from './cards/request.ts';
import type { Conversations } from './connector.ts';
import { failure } from './failures.ts';
import { safeMarkdown, settledMarkdown } from './markdown.ts';

export type Sender = Required<Pick<ChatChannel, 'send' | 'replace' | 'typing' | 'openPersonal'>> &
  Pick<ChatStreaming, 'update' | 'finish'>;

/** It has no id until there has been something to show. */
type Stream = { id?: string; sequence?: number };

const [MOST_STATUS_CHARS, MOST_SUMMARY_CHARS] = [500, 100];

const textMessage = (text: string): JsonObject => ({ type: 'message', textFormat: 'markdown', text: safeMarkdown(text) });

function cardMessage(title: string, content: Element | undefined): JsonObject {
  // What somebody is asked to approve is never cut short.
  if (!content || !fits(content)) throw failure('The card is too large for Teams.', { isFinal: true });
  return {
    type: 'message',
    summary: safeMarkdown(clip(title, MOST_SUMMARY_CHARS)),
    attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', content }],
  };
}

const messageOf = (content: Outbound): JsonObject =>
  'text' in content
    ? textMessage(content.text)
    : 'card' in content
      ? cardMessage(content.card.title, requestCard(content.card))
      : cardMessage(content.display.title, content.display.content as Element | undefined);

/** Newer clients read the entity, and older ones the channel's data. */
const streamed = (activity: JsonObject, info: JsonObject): JsonObject => ({
  ...activity,
  entities: [{ type: 'streaminfo', ...info }],
  channelData: info,
});

export function senderFor(bot: Bot, connector: (chat: Chat) => Conversations): Sender {
  const post = async (chat: Chat, activity: JsonObject): Promise<string | undefined> =>
    (await connector(chat).createActivity(encodeURIComponent(chat.id), activity as never)).id;

  return {
    send: async (chat, content) => post(chat, messageOf(content)),

    async replace(chat, id, content) {
      await connector(chat).updateActivity(encodeURIComponent(chat.id), encodeURIComponent(id), {
        ...messageOf(content),
        id,
      } as never);
    },

    typing: async (chat) => void (await post(chat, { type: 'typing' })),

    async openPersonal(user, from) {
      const { id } = await connector(from).create({
        isGroup: false,
        bot: { id: `28:${bot.id}` },
        members: [{ id: user.id } as never],
        tenantId: from.tenant,
        channelData: { tenant: { id: from.tenant } },
      });
      return { ...from, id, kind: 'personal' };
    },

    async update(chat, stream = {}, content) {
      const { id, sequence = 0 } = stream as Stream;
      const [streamType, text] =
        'text' in content
          ? ['streaming', settledMarkdown(content.text)]
          : ['informative', safeMarkdown(clip(content.status, MOST_STATUS_CHARS))];
      if (!text) return stream;
      const info = { streamId: id, streamType, streamSequence: sequence + 1 };
      const given = await post(chat, streamed({ type: 'typing', textFormat: 'markdown', text }, info));
      if (!id && !given) throw failure('Teams opened no stream.', { isFinal: true });
      return { id: id ?? given, sequence: sequence + 1 };
    },

    async finish(chat, { id }: Stream, text) {
      await post(chat, id ? streamed(textMessage(text), { streamId: id, streamType: 'final' }) : textMessage(text));
    },
  };
}

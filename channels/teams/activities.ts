// From a verified activity to what `messaging` takes.
import { Problem, isObject, validatorFor, type ChatAttachment, type Inbound, type JsonObject } from 'ffai-agent/sdk';
import { keeperOf } from './attachments.ts';
import { pressIn } from './cards/presses.ts';
import { textOfHtml } from './html.ts';

interface Activity {
  type: string;
  id: string;
  serviceUrl: string;
  from: { id: string; name?: string; aadObjectId?: string };
  recipient: { id: string };
  conversation: { id: string; conversationType?: string; tenantId?: string };
  channelData?: { tenant?: { id: string } };
  locale?: string;
  localTimezone?: string;
  text?: string;
  textFormat?: string;
  action?: string;
  value?: unknown;
  entities?: { type?: string; text?: string; mentioned?: { id: string; name?: string } }[];
  attachments?: { contentType: string; contentUrl?: string; name?: string; content?: unknown }[];
}

const [ID, TEXT] = [{ type: 'string', minLength: 1, maxLength: 500 }, { type: ['string', 'null'] }];
const named = (properties?: JsonObject): JsonObject => ({
  type: 'object',
  required: ['id'],
  properties: { id: ID, ...properties },
});
const listOf = (item: JsonObject): JsonObject => ({ type: 'array', maxItems: 500, items: { type: 'object', ...item } });
const ACTIVITY = {
  type: 'object',
  required: ['id', 'from', 'recipient', 'conversation'],
  properties: {
    id: ID,
    from: named({ name: TEXT, aadObjectId: TEXT }),
    recipient: named(),
    conversation: named({ tenantId: ID }),
    channelData: { type: 'object', properties: { tenant: named() } },
    locale: TEXT,
    localTimezone: TEXT,
    text: TEXT,
    entities: listOf({ properties: { text: TEXT, mentioned: named({ name: TEXT }) } }),
    attachments: listOf({ required: ['contentType'], properties: { contentType: ID, contentUrl: TEXT, name: TEXT } }),
  },
};

const isCardAction = ({ type, name }: JsonObject): boolean => type === 'invoke' && name === 'adaptiveCard/action';

const mentionsIn = ({ entities = [] }: Activity): NonNullable<Activity['entities']> =>
  entities.filter(({ type }) => type === 'mention');

function textIn(activity: Activity): string {
  const { text, textFormat, attachments = [], recipient } = activity;
  const mentions = mentionsIn(activity);
  const html = attachments.find(({ contentType }) => contentType === 'text/html')?.content ?? (textFormat === 'xml' && text);
  if (typeof html === 'string')
    return textOfHtml(html, (index, name) =>
      (mentions[index] ? [mentions[index]] : mentions.filter(({ mentioned }) => mentioned?.name === name)).some(
        ({ mentioned }) => mentioned?.id === recipient.id,
      ),
    );
  return mentions.reduce(
    (rest, { text: tag, mentioned }) =>
      tag ? rest.replace(tag, () => (mentioned?.id === recipient.id ? '' : `@${mentioned?.name ?? ''}`)) : rest,
    text ?? '',
  );
}

const filesIn = ({ attachments = [], serviceUrl }: Activity): ChatAttachment[] =>
  attachments.flatMap(({ contentType, contentUrl, name, content }) => {
    if (contentType === 'application/vnd.microsoft.teams.file.download.info' && isObject(content))
      return { name: name || 'file', source: { url: content.downloadUrl } };
    // Any other image is a sticker or a GIF.
    const url = contentType.startsWith('image/') && URL.parse(contentUrl ?? '');
    return url && keeperOf(url, serviceUrl) ? { name: name || 'image', source: { url: contentUrl } } : [];
  });

/** Nothing for what is not meant for the agent: reactions, edits, rosters, and a group's talk among itself. */
export function inboundOf(body: JsonObject): Inbound | undefined {
  // Microsoft signs for its other channels too, where a sender can claim to be anybody.
  if (body.channelId !== 'msteams') return undefined;
  if (body.type !== 'message' && body.type !== 'installationUpdate' && !isCardAction(body)) return undefined;
  const fault = validatorFor(ACTIVITY)(body);
  if (fault) throw new Problem(400, 'invalid_body', fault);
  const activity = body as unknown as Activity;
  const { id, type, from, recipient, conversation, channelData, serviceUrl, locale, action, value } = activity;
  const tenant = (conversation.tenantId ?? channelData?.tenant?.id)?.toLowerCase();
  if (!tenant) throw new Problem(400, 'invalid_body', 'The activity names no tenant.');
  const kind = conversation.conversationType === 'personal' ? 'personal' : 'group';
  const common = {
    id,
    chat: { tenant, id: conversation.id, kind, address: { serviceUrl: serviceUrl.replace(/\/$/, '') } },
    user: {
      id: from.id,
      name: from.name ?? undefined,
      externalId: from.aadObjectId?.toLowerCase(),
      language: locale ?? undefined,
      timeZone: activity.localTimezone ?? undefined,
    },
  } as const;

  if (type === 'installationUpdate')
    return action === 'add' || action === 'remove' ? { ...common, kind: action === 'add' ? 'installed' : 'removed' } : undefined;
  if (type === 'invoke' || isObject(value)) {
    const pressed = pressIn(type === 'invoke' ? (value as { action?: { data?: unknown } } | undefined)?.action?.data : value);
    return pressed && { ...common, ...pressed };
  }
  if (kind === 'group' && !mentionsIn(activity).some(({ mentioned }) => mentioned?.id === recipient.id)) return undefined;
  return { ...common, kind: 'message', text: textIn(activity).replaceAll('\u00a0', ' ').trim(), files: filesIn(activity) };
}

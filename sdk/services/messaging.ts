// What a chat channel supplies, and what it gets from `messaging`. A plugin has one channel, which goes by the plugin's id.
import type { Displays, Press, RenderedDisplay } from '../display.ts';
import type { JsonObject } from '../json.ts';
import type { Destination } from './unattended.ts';

export interface Chat {
  /** The customer's own space on the platform. The operator binds it to organisations. */
  readonly tenant: string;
  /** A thread is a group with an id of its own. */
  readonly id: string;
  readonly kind: 'personal' | 'group';
  /** Whatever else the channel needs to send there. It is stored, so it holds no secret. */
  readonly address: JsonObject;
}

export interface ChatUser {
  /** Stable within the tenant. */
  readonly id: string;
  readonly name?: string;
  /** The identity provider's id, if the platform vouches for it. It is matched with members' `externalId`. */
  readonly externalId?: string;
  /** A BCP 47 tag, for as long as they are a stranger. */
  readonly language?: string;
  /** Their device's. A member whose profile is in UTC takes the first that is heard. */
  readonly timeZone?: string;
}

export interface ChatAttachment {
  readonly name: string;
  /** What `fetch` needs. */
  readonly source: JsonObject;
}

/** `card` is the `id` of a `ChatCard`, and `button` that of one of its buttons. */
export interface CardPress {
  readonly card: string;
  readonly button: string;
  readonly choice?: string;
  readonly text?: string;
}

export type DisplayPress = Pick<Press, 'id' | 'version' | 'component' | 'context'>;

/** Something verified that is meant for the agent. In a group, pass on only the messages that mention it. */
export type Inbound = {
  /** The same when the platform delivers it again, and unique within the chat. */
  readonly id: string;
  readonly chat: Chat;
  readonly user: ChatUser;
} & (
  | { readonly kind: 'message'; /** Without the mention. */ readonly text: string; readonly files?: readonly ChatAttachment[] }
  | { readonly kind: 'card'; readonly press: CardPress }
  | { readonly kind: 'display'; readonly press: DisplayPress }
  | { readonly kind: 'installed' | 'removed' }
);

/** All of it is plain text, which the channel must keep from being read as markup. */
export interface ChatCard {
  readonly id: string;
  readonly title: string;
  readonly text?: string;
  readonly facts?: readonly { readonly label: string; readonly value: string }[];
  /** At most one is picked. Its `value` comes back as the press's `choice`. */
  readonly choices?: readonly { readonly label: string; readonly value: string }[];
  /** What is typed comes back as the press's `text`. */
  readonly input?: { readonly label: string };
  /** One with a `url` opens it, and sends no press. */
  readonly buttons?: readonly {
    readonly id: string;
    readonly label: string;
    readonly style?: 'primary' | 'danger';
    readonly url?: string;
  }[];
}

/** `text` is Markdown, and one part of what `split` gave. A display's `content` is from the channel's own renderer. */
export type Outbound =
  | { readonly text: string }
  | { readonly card: ChatCard }
  | { readonly display: RenderedDisplay; /** Where it is on the web. */ readonly url: string };

/** What a channel may add to an error that it throws. Without any of it, the call is tried again with backoff. */
export interface ChatFailure {
  readonly retryAfterMs?: number;
  /** Trying again cannot help. A display then goes as text and a link, and anything else to the member's web inbox. */
  readonly isFinal?: boolean;
  /** From a stream: the person pressed Stop. */
  readonly isStopped?: boolean;
}

/** A stream's state is JSON, since another replica may finish it. After any error but Stop, the reply goes as ordinary messages. */
export interface ChatStreaming {
  /** The least time between two updates, and the most that a stream may stay open. */
  readonly everyMs: number;
  readonly mostMs: number;
  /** Without `stream` it opens one. `text` is all so far: it only grows, and fits one message. No `status` follows a `text`. */
  update(chat: Chat, stream: JsonObject | undefined, content: { text: string } | { status: string }): Promise<JsonObject>;
  /** `text` starts with what was streamed. */
  finish(chat: Chat, stream: JsonObject, text: string): Promise<void>;
}

export interface ChatRate {
  readonly count: number;
  readonly seconds: number;
}

/** Each method makes one attempt, with a time limit of its own. `messaging` orders, paces and repeats them. */
export interface ChatChannel {
  /** Of every call that sends, typing and streams included. */
  readonly rates: { readonly chat: readonly ChatRate[]; readonly tenant: readonly ChatRate[] };
  /** Cuts Markdown into parts that each fit one message. */
  split(text: string): readonly string[];
  /** Resolves with the message's id, if the platform gives one. */
  send(chat: Chat, content: Outbound): Promise<string | undefined>;
  replace(chat: Chat, message: string, content: Outbound): Promise<void>;
  typing?(chat: Chat): Promise<void>;
  /** Used in personal chats only. */
  readonly streaming?: ChatStreaming;
  /** Rejects as soon as the file passes `mostBytes`. */
  fetch?(chat: Chat, file: ChatAttachment, mostBytes: number): Promise<Buffer>;
  /** The personal chat with somebody who was met in `from`. */
  openPersonal(user: ChatUser, from: Chat): Promise<Chat>;
}

/** For a channel's set-up check. */
export interface ChatStatus {
  /** Those that are bound to the organisation. */
  readonly tenants: readonly string[];
  /** Members who have been recognised in a chat, and those of them who have a personal one. */
  readonly people: number;
  readonly reachable: number;
  /** Messages that wait to be sent. */
  readonly waiting: number;
  readonly lastReceivedAt?: string;
  readonly lastSentAt?: string;
  readonly lastFailure?: { readonly at: string; readonly message: string };
}

/** Each method is about the calling plugin's channel. For `destinations`, pass `reaches` and `deliver` on to these. */
export interface Messaging extends Destination {
  /** Resolves once it is stored, or known to be a duplicate: acknowledge then. Past a limit it throws a `Problem`, such as 429. */
  receive(inbound: Inbound): Promise<void>;
  status(org: string): Promise<ChatStatus>;
}

export interface MessagingPoints {
  /** `title` is the platform's name, and `tenant` says what the operator enters to bind one, such as "Tenant ID". */
  chatChannels: { spec: { title: string; tenant: string }; handler: ChatChannel };
  /** A point and not a service, since chats also work on a server that has no displays. */
  chatDisplays: { spec: { description: string }; handler: Displays };
}

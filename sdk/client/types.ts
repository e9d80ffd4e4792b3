import type { ResultEvent } from '../../schemas/types/event.ts';
import type { Message } from '../../schemas/types/message.ts';
import type { Member, PermissionMode } from '../identity.ts';
import type { Ask, OpenRequest } from '../requests.ts';
import type { AuditEvent } from '../services/audit.ts';

export type { PermissionMode };

export interface NewMessage {
  /** It can be left out when there are files. */
  text?: string;
  /** The ids of uploads. */
  files?: string[];
  model?: string;
  folder?: string;
  permissionMode?: PermissionMode;
  planMode?: boolean;
  budget?: { tokens?: number; usd?: number };
}

export interface UploadedFile {
  id: string;
  name: string;
  type: string;
  size: number;
  /** What a model will not get of it. Show these to the member. */
  warnings: string[];
}

export interface Me {
  org: { id: string; name: string };
  member: Member;
}

export type RequestItem = Omit<OpenRequest, 'ask'> & { requestId: string } & Ask;
export type TurnResult = ResultEvent & { request?: RequestItem };
export type MessageItem = Message & { seq: number };
export type AuditItem = AuditEvent & { mac: string; detail?: string };

export interface SessionItem {
  id: string;
  title: string;
  /** For a sub-agent, the session that started it. */
  parent?: string;
  folder?: string;
  pinned: boolean;
  archived: boolean;
  mode: PermissionMode;
  plan?: boolean;
  spent: { tokens: number; usd: number };
  createdAt: string;
  /** When a turn last changed it. */
  updatedAt: string;
  /** `from` is how many messages came before the running turn. */
  running?: { turnId: string; from: number };
  request?: RequestItem;
}

/** `to` is how many messages the session held when the turn ended. */
export type TurnEnding = Pick<ResultEvent, 'turnId' | 'subtype' | 'usage' | 'costUsd' | 'model' | 'error'> & { to: number };

/** The end of a session, or the stretch before a given message, as it stood at one instant. */
export interface Transcript {
  session: SessionItem;
  /** Oldest first. They start with one of the member's own, where there is one within reach. */
  messages: MessageItem[];
  /** Of the turns that ended within these messages, in order. */
  endings: TurnEnding[];
}

/** Who this browser is signed in as. */
export interface SignIns {
  me?: Me;
  operator: boolean;
  /** The organisations that it can switch to. One with a `url` is entered by signing in there. */
  others: { id: string; name: string; url?: string }[];
}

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
  mode: PermissionMode;
  plan?: boolean;
  spent: { tokens: number; usd: number };
  createdAt: string;
  /** `from` is how many messages came before the running turn. */
  running?: { turnId: string; from: number };
  request?: RequestItem;
}

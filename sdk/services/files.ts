import type { FileBlock } from '../../schemas/types/message.ts';
import type { Caller } from '../identity.ts';

export interface Files {
  /** The blocks for a message that attaches these uploads of the member's. */
  attach(caller: Caller, sessionId: string, ids: readonly string[]): Promise<FileBlock[]>;
}

import type { Message } from '../schemas/types/message.ts';

/** The member sent it. Notes and tools' results have the role `user` too. */
export const isMembers = ({ role, kind, content }: Message): boolean =>
  role === 'user' && !kind && content[0]?.type !== 'tool_result';

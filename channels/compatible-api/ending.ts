import type { Problem, TurnHandle } from 'ffai-agent/sdk';
import { problemOf } from './errors.ts';
import type { Ending, Finish, Head } from './protocol.ts';
import type { Reply } from './reply.ts';
import { noticeOf } from './waiting.ts';

type Result = Awaited<TurnHandle['done']>;

const FINISHES: Partial<Record<Result['subtype'], Finish>> = {
  end_turn: 'end',
  ask_user: 'end',
  permission_required: 'end',
  max_tokens: 'length',
  max_iterations: 'length',
  refusal: 'refusal',
};

/** Adds to the reply what the member must be told of how its turn ended. */
export function conclude(reply: Reply, result: Result, head: Head, url: string): Ending | Problem {
  const { subtype, error, usage, costUsd, model = head.model, request } = result;
  const finish = reply.isCut ? 'length' : error?.code === 'model_content_filter' ? 'refusal' : FINISHES[subtype];
  if (!finish) return problemOf(result);
  const files = [...reply.files.values()].map((file) => ({ ...file, url: `${url}/api/files/${file.id}` }));
  if (!reply.isCut) {
    for (const file of files) reply.append(`${file.name.replace(/[^\p{L}\p{N} ._-]/gu, '_')}: ${file.url}`);
    if (error && subtype !== 'max_tokens') reply.append(error.message);
    if (request) reply.append(noticeOf(request, url));
  }
  const waiting = request && { id: request.id, expiresAt: request.expiresAt, ...request.ask };
  return { ...head, model, finish, usage, ffai: { ...head.ffai, ending: subtype, costUsd, files, request: waiting } };
}

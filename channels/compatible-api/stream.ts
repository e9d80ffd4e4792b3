import type { ServerResponse } from 'node:http';
import { isProblem, sendEvents, type Problem } from 'ffai-agent/sdk';
import type { Ending, Frames } from './protocol.ts';
import type { Reply } from './reply.ts';

export async function streamReply(
  response: ServerResponse,
  frames: Frames,
  reply: Reply,
  ended: Promise<Ending | Problem>,
): Promise<void> {
  let [isOpen, sent, last] = [false, 0, ''];
  sendEvents(response, (send) => {
    reply.onChange = (): void => {
      isOpen ||= send(frames.opening());
      while (sent < reply.pieces.length && send(frames.text(reply.pieces[sent]!))) sent++;
      if (last && sent === reply.pieces.length) send(last, true);
    };
    reply.onChange();
    return () => (reply.onChange = undefined);
  });
  const end = await ended;
  last = isProblem(end) ? frames.failure({ status: end.status, code: end.code, detail: end.message }) : frames.closing(end);
  reply.onChange?.();
}

// One request, from its body to the end of its reply.
import { isProblem, type Problem, type RouteRequest } from 'ffai-agent/sdk';
import { begin, type Begun, type Used } from './begin.ts';
import { conversationIn } from './conversation.ts';
import { digestsOf } from './digests.ts';
import { conclude } from './ending.ts';
import type { Exchanges } from './exchanges.ts';
import { AUTO, findModel } from './models.ts';
import { checkParameters } from './parameters.ts';
import type { Body, Ending, Head, Protocol } from './protocol.ts';
import { Reply } from './reply.ts';
import { mayRetry } from './retries.ts';
import { streamReply } from './stream.ts';

/** Fills the reply until the turn ends. The turn is cancelled once nobody will read more of it. */
async function follow(
  { turns, log }: Used,
  { caller, response }: RouteRequest,
  { sessionId, turn, remember }: Begun,
  reply: Reply,
): Promise<Awaited<Begun['turn']['done']>> {
  let cancelling: Promise<unknown> | undefined;
  const cancel = (): void => {
    if (remember)
      cancelling ??= turns.cancel(caller, sessionId).catch((err: unknown) => log.warn({ err }, 'A turn was not cancelled.'));
  };
  turn.subscribe((event) => {
    reply.take(event);
    if (reply.isCut) cancel();
  });
  if (response.destroyed) cancel();
  response.once('close', cancel);
  const result = await turn.done;
  response.off('close', cancel);
  // Or it could meet the session's next turn.
  await cancelling;
  return result;
}

export async function serve(used: Used, exchanges: Exchanges, protocol: Protocol, request: RouteRequest): Promise<unknown> {
  const { caller, response } = request;
  response.setHeader('x-should-retry', 'false');
  const body = await request.body<Body>();
  const ignored = checkParameters(protocol, body, used.settings.plugin.configFor(request.org).ignoreTuning === true);
  const conversation = conversationIn(protocol, body);
  const { name } = await findModel(used.profiles, request, body.model);
  const mostTokens = Math.min(body.max_tokens ?? Infinity, body.max_completion_tokens ?? Infinity);
  const digests = digestsOf(used.keys.derive('conversations'), caller, conversation, protocol.userOf(body), [name, mostTokens]);

  const begun = await begin(used, exchanges, request, { conversation, digests, model: name === AUTO ? undefined : name }).catch(
    (error: unknown) => {
      response.setHeader('x-should-retry', String(mayRetry(error)));
      throw error;
    },
  );
  const { sessionId, turn, remember } = begun;
  response.setHeader('x-request-id', turn.id).setHeader('request-id', turn.id);
  const reply = new Reply(mostTokens);
  const following = follow(used, request, begun, reply);
  const head: Head = { id: turn.id, model: reply.model ?? name, ffai: { sessionId, turnId: turn.id, ignored } };
  // Remembered before the client has it whole, since the next request can come at once, to any replica.
  const ended = following.then(async (result): Promise<Ending | Problem> => {
    const end = conclude(reply, result, head, used.http.url);
    await remember?.(reply, result);
    return end;
  });

  if (body.stream) return streamReply(response, protocol.framesOf(head, body), reply, ended);
  const end = await ended;
  if (isProblem(end)) throw end;
  return protocol.replyOf(reply.text, end);
}

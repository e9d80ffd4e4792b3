// A stored request as the protocol's own request for input, and the member's reply as an answer.
import { isSpecType, type ElicitRequestParams } from '@modelcontextprotocol/server';
import type { Answer, JsonObject, OpenRequest, PluginInfo } from 'ffai-agent/sdk';
import type { Visitor } from './visitor.ts';

/** Nobody should confirm arguments that they were not shown, and a client's dialog has little room. */
const MOST_SHOWN_CHARS = 4000;

const WORDS = {
  runs: '{name} runs once, with exactly these arguments:',
  decision: 'Your decision',
  answer: 'Your answer',
  connect: 'Connect your account at {name}.',
};

/** Nothing where only the inbox will do. */
export function elicitationOf(
  { id, ask }: OpenRequest,
  { member, takes, isModern }: Visitor,
  plugin: PluginInfo,
  inbox: string,
): ElicitRequestParams | undefined {
  const say = (words: string, name = ''): string => plugin.translate(words, member.language, { name });
  // A credential must not pass through the client.
  if (ask.kind === 'connect')
    return takes.url
      ? ({
          mode: 'url',
          url: inbox,
          message: say(WORDS.connect, ask.title),
          ...(!isModern && { elicitationId: id }),
        } as ElicitRequestParams)
      : undefined;
  if (!takes.form) return undefined;
  if (ask.kind === 'question')
    return {
      message: [ask.question, ...ask.options.map((option) => `- ${option}`)].join('\n'),
      requestedSchema: {
        type: 'object',
        required: ['answer'],
        properties: { answer: { type: 'string', title: say(WORDS.answer) } },
      },
    };
  const shown = JSON.stringify(ask.input, null, 2);
  // No person stands behind a service account's client.
  if (shown.length > MOST_SHOWN_CHARS || member.kind === 'service') return undefined;
  // A field without a default, since some clients accept an empty form by themselves.
  const decision = { type: 'string' as const, title: say(WORDS.decision), enum: ['allow', 'deny'] };
  return {
    message: [ask.preview, ask.reason, say(WORDS.runs, ask.name), shown].filter(Boolean).join('\n'),
    requestedSchema: { type: 'object', required: ['decision'], properties: { decision } },
  };
}

/** `dismissed` leaves the request open. With `opened`, the member has gone to answer on the web. Nothing if the reply makes no sense. */
export function answerIn(reply: unknown, { ask }: OpenRequest): Answer | 'dismissed' | 'opened' | undefined {
  if (!isSpecType.ElicitResult(reply)) return undefined;
  if (reply.action !== 'accept') return reply.action === 'decline' ? { decision: 'deny' } : 'dismissed';
  const { decision, answer } = (reply.content ?? {}) as JsonObject;
  if (ask.kind === 'connect') return 'opened';
  if (ask.kind === 'question') return typeof answer === 'string' && answer.trim() !== '' ? { text: answer } : undefined;
  return decision === 'allow' || decision === 'deny' ? { decision } : undefined;
}

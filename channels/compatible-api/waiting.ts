// A confirmation or a question, for a client that knows only text.
import type { Answer, Ask, OpenRequest } from 'ffai-agent/sdk';
import type { Said } from './conversation.ts';

const YES = /^(y|yes|yes,? please|allow|approve|confirm|go ahead|是|是的|同意|允许|确认)[.!。！]?$/i;
const NO = /^(n|no|no,? thanks|deny|reject|cancel|否|不|不要|拒绝|取消)[.!。！]?$/i;

/** A program that draws Markdown shows this as it is, so no argument can hide itself or load anything. */
const verbatim = (text: string): string => text.replace(/^/gm, '    ');

/** The link holds the request's id, so only a conversation that was given this text can go on from it. */
export function noticeOf({ id, ask }: OpenRequest, url: string): string {
  const inbox = `${url}/#/inbox/${id}`;
  if (ask.kind === 'connect') return `Connect ${ask.title} in your inbox, or reply "no" to go on without it: ${inbox}`;
  if (ask.kind === 'question')
    return [ask.question, ask.options.map((option) => `- ${option}`).join('\n'), `Reply here, or in your inbox: ${inbox}`]
      .filter(Boolean)
      .join('\n\n');
  const call = [ask.preview, ask.reason, `${ask.name} ${JSON.stringify(ask.input, null, 2)}`].filter(Boolean).join('\n');
  return `This waits for your confirmation:\n\n${verbatim(call)}\n\nReply "yes" or "no", or answer in your inbox: ${inbox}`;
}

export function answerIn({ text, files }: Said, kind: Ask['kind']): Answer | undefined {
  if (files.length > 0) return undefined;
  if (kind === 'question') return { text };
  return YES.test(text.trim()) ? { decision: 'allow' } : NO.test(text.trim()) ? { decision: 'deny' } : undefined;
}

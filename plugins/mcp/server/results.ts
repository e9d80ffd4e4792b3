// How a call stands, as MCP's result. All that is not the tool's own output is an error, which no output schema applies to.
import { isCallToolResult, type CallToolResult } from '@modelcontextprotocol/server';
import { isObject, type Member, type NamedTool, type OpenRequest, type ToolFailure } from 'ffai-agent/sdk';
import { isUpstream, isWrapped } from './listing.ts';
import { RESULT_TOOL } from './used.ts';

const said = (text: string): CallToolResult['content'] => [{ type: 'text', text }];

const structured = (value: unknown, wraps = false): Record<string, unknown> =>
  isObject(value) && !wraps ? value : { result: value };

export function outputResult(tool: NamedTool | undefined, output: unknown): CallToolResult {
  // A hook may have put anything in the place of an upstream's result.
  if (tool && isUpstream(tool) && isObject(output) && Array.isArray(output.content) && isCallToolResult(output)) {
    const { content, structuredContent } = output;
    const schema = tool.run?.outputSchema;
    if (structuredContent === undefined) return { content };
    return { content, structuredContent: structured(structuredContent, isObject(schema) && schema.type !== 'object') };
  }
  return {
    content: said(typeof output === 'string' ? output : JSON.stringify(output)),
    structuredContent: structured(output, tool && isWrapped(tool)),
  };
}

export const failureResult = ({ class: kind, code, message }: ToolFailure): CallToolResult => ({
  isError: true,
  content: said(message),
  _meta: { 'ffai/error': { class: kind, code } },
});

const thenCall = (requestId: string): string =>
  `call ${RESULT_TOOL} with ${JSON.stringify({ requestId, waitSeconds: 30 })} for the outcome. Do not send the call again.`;

export const runningResult = (requestId: string): CallToolResult => ({
  isError: true,
  content: said(`The member has answered, and the call is running. Now ${thenCall(requestId)}`),
  _meta: { 'ffai/request': { id: requestId, state: 'running' } },
});

function needOf({ ask }: OpenRequest): string {
  if (ask.kind === 'question') return `answer a question (${ask.question})`;
  return ask.kind === 'connect' ? `connect their account at ${ask.title}` : `confirm ${ask.name}, which has not run`;
}

export function waitingResult(request: OpenRequest, member: Member, url: string): CallToolResult {
  const { id, ask, expiresAt } = request;
  const text =
    member.kind === 'service' && ask.kind === 'permission'
      ? `${ask.name} has not run: it needs confirming, and a service account has no inbox. An admin can pre-approve it for this account with an "allow" rule.`
      : `This call waits for the member to ${needOf(request)}. Show them this link: ${url}\nThen ${thenCall(id)}`;
  return {
    isError: true,
    content: said(text),
    _meta: { 'ffai/request': { id, state: 'waiting', kind: ask.kind, url, expiresAt } },
  };
}

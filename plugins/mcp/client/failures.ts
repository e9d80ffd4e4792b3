// What an error says about a request: in words, and whether the server can have acted on it.
import { InsufficientScopeError, ProtocolError, ProtocolErrorCode, UnauthorizedError } from '@modelcontextprotocol/client';
import { isProblem, messageOf } from 'ffai-agent/sdk';
import { LOST } from './mend.ts';

type Cause = Error & { code?: unknown; status?: number; data?: { status?: number; cause?: unknown } };

const NEVER_CONNECTED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT', 'egress_refused'];
const REFUSED_UNREAD: number[] = [
  ProtocolErrorCode.ParseError,
  ProtocolErrorCode.InvalidRequest,
  ProtocolErrorCode.MethodNotFound,
  ProtocolErrorCode.InvalidParams,
];

export const causesOf = (error: unknown): Cause[] =>
  error instanceof Error ? [error, ...causesOf(error.cause ?? (error as Cause).data?.cause)] : [];

const statusOf = (error: unknown): number | undefined =>
  causesOf(error)
    .filter((cause) => !isProblem(cause) && !(cause instanceof ProtocolError))
    .map((cause) => (cause.name === 'SseError' ? (cause.code as number) : (cause.status ?? cause.data?.status)))
    .find(Boolean);

/** The server itself answered with this error. */
export const isAnswer = (error: unknown): error is ProtocolError => error instanceof ProtocolError && error.code !== LOST;

export const isUnauthorised = (error: unknown): boolean =>
  statusOf(error) === 401 || causesOf(error).some((cause) => cause instanceof UnauthorizedError);

export const scopeWanted = (error: unknown): string | undefined =>
  causesOf(error).find((cause): cause is InsufficientScopeError => cause instanceof InsufficientScopeError)?.requiredScope;

export function wasNotRun(error: unknown): boolean {
  if (isAnswer(error)) return REFUSED_UNREAD.includes(error.code);
  const status = statusOf(error) ?? 0;
  return (
    (status >= 400 && status < 500 && status !== 408) ||
    scopeWanted(error) !== undefined ||
    causesOf(error).some(({ code }) => NEVER_CONNECTED.includes(code as string))
  );
}

/** The body of an HTTP error is left out: it may be any page that the address serves. */
export function reasonOf(error: unknown): string {
  const [status, causes] = [statusOf(error), causesOf(error)];
  if (status === 401) return 'It refused the credential, or needs one (HTTP 401).';
  if (status && status >= 300 && status < 400) return 'It redirects to another address, which is not followed.';
  if (status && status >= 400) return `It answered HTTP ${status}.`;
  const unreached = causes.find((cause) => !isProblem(cause) && NEVER_CONNECTED.includes(cause.code as string));
  if (unreached) return `Nothing answers at its address (${unreached.code as string}).`;
  return messageOf(causes.find(isProblem) ?? causes.findLast(({ message }) => message) ?? error).replace(/\.?$/, '.');
}

import type { ServerContext } from '@modelcontextprotocol/server';

export type Progress = (message: string, fraction?: number) => void;

/** Nothing unless the client has asked for progress. MCP wants a number that rises each time, which a tool need not give. */
export function progressTo({ _meta, notify }: ServerContext['mcpReq']): Progress | undefined {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let last = -1;
  return (message, fraction) => {
    last = fraction === undefined ? last + 1 : Math.max(100 * fraction, last + 0.001);
    const params = { progressToken, message, progress: last, total: fraction === undefined || last > 100 ? undefined : 100 };
    // A client that has gone misses nothing.
    notify({ method: 'notifications/progress', params }).catch(() => undefined);
  };
}

import { Problem, type Handlers, type RouteRequest } from 'ffai-agent/sdk';
import { agentTool } from './agent.ts';
import type { Endpoint } from './endpoint.ts';
import { checkOrigin } from './origin.ts';
import { resultTool } from './standing.ts';
import type { ServerUsed } from './used.ts';

export type { ServerUsed };

const JSON_RPC_CODES: Record<string, number> = { invalid_json: -32700, invalid_body: -32600, internal_error: -32603 };

/** No session is kept, so there is none to end and no stream that belongs to one. */
function onlyPost({ response }: RouteRequest): never {
  response.setHeader('allow', 'POST');
  throw new Problem(405, 'method_not_allowed', 'This server keeps no sessions. Send each message with POST.');
}

export function serverHandlers(used: ServerUsed): Pick<Handlers, 'routes' | 'tools' | 'errorForms' | 'stop'> {
  let endpoint: Promise<Endpoint> | undefined;
  return {
    routes: {
      async serve(request) {
        checkOrigin(request.raw, used.http.url);
        await (await (endpoint ??= import('./endpoint.js').then(({ Endpoint }) => new Endpoint(used)))).serve(request);
      },
      serveStream: onlyPost,
      serveEnd: onlyPost,
    },
    tools: { agent: agentTool(used), result: resultTool(used) },
    errorForms: {
      jsonRpc: ({ code, detail }) => ({
        jsonrpc: '2.0',
        id: null,
        error: { code: JSON_RPC_CODES[code] ?? -32000, message: detail, data: { code } },
      }),
    },
    stop: async () => (await endpoint)?.stop(),
  };
}

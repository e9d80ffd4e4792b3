import { definePlugin } from 'ffai-agent/sdk';
import { clientHandlers, type ClientUsed } from './client/index.ts';
import { serverHandlers, type ServerUsed } from './server/index.ts';

export default definePlugin<keyof ServerUsed | keyof ClientUsed>((used) => {
  const [client, server] = [clientHandlers(used), serverHandlers(used)];
  return {
    ...client,
    ...server,
    routes: { ...client.routes, ...server.routes },
    stop: async () => void (await Promise.all([client.stop?.(), server.stop?.()])),
  };
});

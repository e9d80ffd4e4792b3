import type { Pages } from 'ffai-agent/sdk/ui';
import { Clients } from './clients.tsx';
import { Servers } from './servers/Servers.tsx';

export default { clients: Clients, 'mcp-servers': Servers } satisfies Pages;

import type { Pages } from 'ffai-agent/sdk/ui';
import { Clients } from './clients.tsx';

export default { clients: Clients } satisfies Pages;

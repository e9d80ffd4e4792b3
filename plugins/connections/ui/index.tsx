import type { Pages } from 'ffai-agent/sdk/ui';
import { Connections } from './Connections.tsx';

export default { connections: Connections } satisfies Pages;

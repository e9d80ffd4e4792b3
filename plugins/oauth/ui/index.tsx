import type { Pages } from 'ffai-agent/sdk/ui';
import { Everyones } from './Everyones.tsx';
import { Own } from './Own.tsx';

export default { apps: Own, 'connected-apps': Everyones } satisfies Pages;

import type { Pages } from 'ffai-agent/sdk/ui';
import { Keys } from './Keys.tsx';
import { Ways } from './Ways.tsx';

export default { keys: Keys, 'sign-in': Ways } satisfies Pages;

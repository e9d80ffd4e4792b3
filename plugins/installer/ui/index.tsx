import type { Pages } from 'ffai-agent/sdk/ui';
import { Installed } from './Installed.tsx';

export default { installed: Installed } satisfies Pages;

import type { Pages } from 'ffai-agent/sdk/ui';
import { Provisioning } from './Provisioning.tsx';

export default { provisioning: Provisioning } satisfies Pages;

import type { Pages } from 'ffai-agent/sdk/ui';
import { SingleSignOn } from './SingleSignOn.tsx';
import { WorkAccount } from './WorkAccount.tsx';

export default { sso: SingleSignOn, 'work-account': WorkAccount } satisfies Pages;

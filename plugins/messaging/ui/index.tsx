import type { Pages } from 'ffai-agent/sdk/ui';
import { Accounts } from './Accounts.tsx';
import { Tenants } from './Tenants.tsx';

export default { chats: Accounts, tenants: Tenants } satisfies Pages;

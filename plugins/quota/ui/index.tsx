import type { Pages } from 'ffai-agent/sdk/ui';
import { Quotas } from './Quotas.tsx';
import { OwnUsage, Usage } from './Usage.tsx';

export default { usage: Usage, quotas: Quotas, 'my-usage': OwnUsage } satisfies Pages;

import type { Pages } from 'ffai-agent/sdk/ui';
import { Limits } from './Limits.tsx';
import { Models } from './Models.tsx';
import { Step } from './Step.tsx';
import { Vendors } from './Vendors.tsx';

export default { models: Models, 'data-limits': Limits, vendors: Vendors, model: Step } satisfies Pages;

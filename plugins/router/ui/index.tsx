import type { Pages } from 'ffai-agent/sdk/ui';
import { OwnModel } from './OwnModel.tsx';
import { Routing } from './Routing.tsx';

export default { routing: Routing, model: OwnModel } satisfies Pages;

import type { Pages } from 'ffai-agent/sdk/ui';
import { Teams } from './Teams.tsx';

export default { teams: Teams } satisfies Pages;

import type { Pages } from 'ffai-agent/sdk/ui';
import { Invitations } from './Invitations.tsx';
import { PeopleStep } from './PeopleStep.tsx';

export default { people: PeopleStep, invitations: Invitations } satisfies Pages;

import type { Pages, ResultProps } from 'ffai-agent/sdk/ui';
import { lazy } from 'react';
import { Citations, type Passage } from './Citations.tsx';

// A conversation that shows citations does not load the admin's tables and forms.
const Knowledge = lazy(() => import('./Knowledge.tsx'));

export default {
  knowledge: () => <Knowledge />,
  // A hook may have changed the result, and a very long one is stored apart.
  citations: ({ output }: ResultProps) => {
    const passages = (output as { passages?: Passage[] } | null)?.passages;
    return Array.isArray(passages) && <Citations passages={passages} />;
  },
} satisfies Pages;

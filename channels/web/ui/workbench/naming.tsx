import { Suspense, lazy, useState, type ReactNode } from 'react';
import type { Naming } from './NameDialog.tsx';

const NameDialog = lazy(() => import('./NameDialog.tsx'));

/** A dialog that asks for one name, and the function that opens it. Its code loads then. */
export function useNaming(): [ReactNode, (...asked: Naming) => void] {
  const [naming, setNaming] = useState<Naming>();
  const dialog = naming && (
    <Suspense>
      <NameDialog naming={naming} close={() => setNaming(undefined)} />
    </Suspense>
  );
  return [dialog, (...asked) => setNaming(asked)];
}

import type { ReactNode } from 'react';
import { Brand, useTitle } from './Frame.tsx';

/** A page with one card in its middle. */
export function Door({ title, isWide, children }: { title: string; isWide?: boolean; children: ReactNode }): ReactNode {
  useTitle(title);
  return (
    <main className="door">
      <div className={isWide ? 'door-card wide' : 'door-card'}>
        <Brand />
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}

import { Suspense, lazy, type ReactNode } from 'react';

const Blocks = lazy(() => import('./Blocks.tsx'));

/** Markup in the text stays text, and no image is fetched. While it `isGrowing`, only its end is read again. */
export const Markdown = ({ text, isGrowing }: { text: string; isGrowing?: boolean }): ReactNode => (
  <div className="markdown">
    <Suspense fallback={<p className="plain-text">{text}</p>}>
      <Blocks text={text} isGrowing={isGrowing} />
    </Suspense>
  </div>
);

import type { ReactNode } from 'react';
import { t } from '../text.ts';

const piecesOf = (text: string): string[] => text.match(/\w+|[^]/gu) ?? [];

/** How many pieces two texts share at their start. */
const sharedBy = (one: string[], other: string[]): number =>
  [one.findIndex((piece, at) => piece !== other[at]), one.length].find((at) => at >= 0)!;

/** Both versions, each with all that lies between the first change and the last marked. */
export function Difference({ title, was, now }: { title: string; was: string; now: string }): ReactNode {
  const [old, fresh] = [piecesOf(was), piecesOf(now)];
  const start = sharedBy(old, fresh);
  const end = sharedBy(old.slice(start).reverse(), fresh.slice(start).reverse());
  const side = (label: string, pieces: string[], Mark: 'del' | 'ins'): ReactNode => (
    <div>
      <div className="muted small">{label}</div>
      <pre tabIndex={0}>
        {pieces.slice(0, start).join('')}
        <Mark>{pieces.slice(start, pieces.length - end).join('')}</Mark>
        {pieces.slice(pieces.length - end).join('')}
      </pre>
    </div>
  );
  return (
    <div>
      <strong>{title}</strong>
      <div className="mcp-difference">
        {side(t('Before'), old, 'del')}
        {side(t('Now'), fresh, 'ins')}
      </div>
    </div>
  );
}

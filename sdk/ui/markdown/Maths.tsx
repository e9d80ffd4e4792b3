import katex from 'katex';
import 'katex/dist/katex.min.css';
import { useLayoutEffect, useRef, type ReactNode } from 'react';

/** A few lines with a macro of their own, or a count of columns, can expand until the page hangs. */
const EXPANDS =
  /\\([gex]?def|(future)?let|(re)?newcommand|providecommand)(?![a-z])|\\begin\s*\{align(ed)?at\*?\}(?!\s*\{\d\d?\})/;

/** KaTeX trusts nothing by default: no command can add a link, an image or markup. */
export default function Maths({ text, isBlock }: { text: string; isBlock: boolean }): ReactNode {
  const element = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    element.current!.textContent = text;
    if (EXPANDS.test(text)) return;
    try {
      katex.render(text, element.current!, {
        displayMode: isBlock,
        throwOnError: false,
        strict: false,
        maxSize: 20,
        errorColor: 'var(--bad)',
      });
    } catch {
      // It still throws when groups are nested deeper than the stack.
      element.current!.textContent = text;
    }
  }, [text, isBlock]);
  return <span ref={element} className={isBlock ? 'maths' : undefined} tabIndex={isBlock ? 0 : undefined} />;
}

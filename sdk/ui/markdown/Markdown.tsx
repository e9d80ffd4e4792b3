// Tokens become React elements and never HTML, so nothing in a text can run or load.
import type { MarkedToken, Token, Tokens } from 'marked';
import { Fragment, Suspense, createElement, lazy, memo, useEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import { Code } from '../Code.tsx';
import { t } from '../words.ts';
import { lex, type Lexed } from './lexer.ts';

const Maths = lazy(() => import('./Maths.tsx'));

/** A long text is drawn so many characters at a time, so that no one task holds the page up. */
const STEP = 1500;

type Known = MarkedToken | { type: 'maths'; raw: string; text: string; isBlock: boolean };

const decoder = document.createElement('textarea');
const withEntities = (text: string): string =>
  text.replace(/&#?\w{1,32};/g, (entity) => ((decoder.innerHTML = entity), decoder.value));

const all = (tokens: readonly Token[] = []): ReactNode =>
  tokens.map((token, index) => <Fragment key={index}>{one(token as Known)}</Fragment>);

const link = (href: string, words: ReactNode): ReactNode =>
  /^(https?:\/\/|mailto:)/i.test(href) ? (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer nofollow">
      {words}
    </a>
  ) : (
    words
  );

/** A long list or table is one block, so its items are compared by their text. */
const Item = memo(
  ({ item }: { item: Tokens.ListItem }) => <li>{all(item.tokens)}</li>,
  (a, b) => a.item.raw === b.item.raw && a.item.loose === b.item.loose,
);

const Row = memo(
  ({ cells }: { cells: Tokens.TableCell[] }) => (
    <tr>
      {cells.map(({ header, align, tokens }, key) =>
        createElement(header ? 'th' : 'td', { key, style: { textAlign: align ?? undefined } }, all(tokens)),
      )}
    </tr>
  ),
  (a, b) =>
    a.cells.length === b.cells.length &&
    a.cells.every(({ text, align }, index) => text === b.cells[index]!.text && align === b.cells[index]!.align),
);

function one(token: Known, isGrowing?: boolean): ReactNode {
  switch (token.type) {
    case 'text':
      return token.tokens ? all(token.tokens) : withEntities(token.text);
    case 'escape':
      return token.text;
    case 'paragraph':
      return <p>{all(token.tokens)}</p>;
    case 'heading':
      return createElement(`h${Math.min(token.depth + 1, 6)}`, null, all(token.tokens));
    case 'strong':
    case 'em':
    case 'del':
    case 'blockquote':
      return createElement(token.type, null, all(token.tokens));
    case 'br':
    case 'hr':
      return createElement(token.type);
    case 'codespan':
      return <code>{token.text}</code>;
    case 'code':
      return <Code text={token.text} language={token.lang?.split(/\s/)[0]} isGrowing={isGrowing} />;
    case 'maths':
      return (
        <Suspense fallback={<code>{token.text}</code>}>
          <Maths text={token.text} isBlock={token.isBlock} />
        </Suspense>
      );
    case 'link':
      return link(token.href, all(token.tokens));
    case 'image':
      return link(token.href, t('Image, not loaded: {{name}}', { name: token.text || token.href.slice(0, 60) }));
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'list':
      return createElement(
        token.ordered ? 'ol' : 'ul',
        { start: token.start || undefined },
        token.items.map((item, index) => <Item key={index} item={item} />),
      );
    case 'table':
      return (
        <div className="markdown-table" tabIndex={0}>
          <table>
            <thead>
              <Row cells={token.header} />
            </thead>
            <tbody>
              {token.rows.map((cells, index) => (
                <Row key={index} cells={cells} />
              ))}
            </tbody>
          </table>
        </div>
      );
    case 'html':
      return /^<br\s*\/?>$/i.test(token.raw) ? (
        <br />
      ) : token.block ? (
        <p className="plain-text">{token.raw}</p>
      ) : (
        <span className="plain-text">{token.raw}</span>
      );
    default:
      return null;
  }
}

const Block = memo(
  ({ token, isGrowing }: { token: Token; isGrowing?: boolean }) => one(token as Known, isGrowing),
  (a, b) => a.isGrowing === b.isGrowing && (a.token === b.token || a.token.raw === b.token.raw),
);

/** Markup in the text stays text, and no image is fetched. While it `isGrowing`, only its end is read again. */
export function Markdown({ text, isGrowing }: { text: string; isGrowing?: boolean }): ReactNode {
  const [[length, setLength], before] = [useState(STEP), useRef<Lexed>(undefined)];
  useEffect(() => {
    if (length >= text.length) return undefined;
    const timer = setTimeout(setLength, 0, length + STEP);
    return () => clearTimeout(timer);
  }, [length, length >= text.length]);
  const shown = text.slice(0, length);
  const { tokens, links } = useMemo(() => (before.current = lex(shown, before.current)), [shown]);
  return (
    <div key={links} className="markdown">
      {tokens.map((token, index) => (
        <Block key={index} token={token} isGrowing={(isGrowing || shown !== text) && index === tokens.length - 1} />
      ))}
    </div>
  );
}

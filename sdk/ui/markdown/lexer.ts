import { Lexer, Marked, type Token, type TokenizerExtension, type TokensList } from 'marked';

function maths(level: 'block' | 'inline', start: RegExp, pattern: RegExp): TokenizerExtension {
  return {
    name: `${level}Maths`,
    level,
    start: (source) => start.exec(source)?.index,
    tokenizer(source) {
      const [raw, ...groups] = pattern.exec(source) ?? [];
      return raw
        ? { type: 'maths', raw, text: groups.join(''), isBlock: level === 'block' || /^(\$\$|\\\[)/.test(raw) }
        : undefined;
    },
  };
}

const marked = new Marked({
  gfm: true,
  breaks: true,
  extensions: [
    maths('block', /(?!)/y, /^ {0,3}(?:\$\$([^$]{1,5000})\$\$|\\\[([^]{1,5000}?)\\\]) *(?:\n+|$)/),
    // "$5 and $6" is money: maths has no space inside either dollar sign, and no digit after the second.
    maths(
      'inline',
      /\$|\\[([]/,
      /^(?:\$\$([^$]{1,2000})\$\$|\$(?![\s$])([^$\n]{0,500}[^\s$\\])\$(?!\d)|\\\((.{1,2000}?)\\\)|\\\[([^]{1,2000}?)\\\])/,
    ),
  ],
});

/** Past these, text is shown as it was written: deeper would overflow the stack, and a longer paragraph can take seconds. */
const MOST = { depth: 32, paragraphChars: 20_000 };

class BoundedLexer extends Lexer {
  #depth = 0;

  override blockTokens(source: string, tokens: Token[] = [], isClipped?: boolean): TokensList {
    return this.#deeper(source, tokens, true, () => super.blockTokens(source, tokens, isClipped)) as TokensList;
  }

  override inlineTokens(source: string, tokens: Token[] = []): Token[] {
    // Markup stays text, so a tag that one block leaves open means nothing to the next.
    if (this.#depth === 0) Object.assign(this.state, { inLink: false, inRawBlock: false });
    return this.#deeper(source, tokens, false, () => super.inlineTokens(source, tokens));
  }

  #deeper(raw: string, tokens: Token[], block: boolean, read: () => Token[]): Token[] {
    if (++this.#depth > MOST.depth || (!block && raw.length > MOST.paragraphChars))
      tokens.push({ type: 'html', raw, text: raw, block, pre: false });
    else read();
    this.#depth--;
    return tokens;
  }
}

export interface Lexed {
  readonly text: string;
  readonly tokens: readonly Token[];
  /** The definitions such as `[1]: https://…`, as JSON. A change in them can change any block. */
  readonly links: string;
}

/** More text can change what the last few blocks are, such as a list that goes on after a blank line. */
const UNSETTLED = 3;
/** A little over the longest block of maths. */
const OPEN_MATHS_CHARS = 5100;
const NO_LINKS = '{}';

/** Maths that has been opened can still be closed, and take in the blocks that follow. */
function settledOf({ text, tokens }: Lexed): Token[] {
  let left = text.length;
  const open = tokens.findIndex(
    ({ type, raw }) => (left -= raw.length) <= OPEN_MATHS_CHARS && type !== 'maths' && /^ {0,3}(\$\$|\\\[)/.test(raw),
  );
  return tokens.slice(0, Math.max(0, Math.min(open < 0 ? Infinity : open, tokens.length - UNSETTLED)));
}

/** Given what was lexed of the same text when it was shorter, the blocks that have settled keep their identity. */
export function lex(whole: string, before?: Lexed): Lexed {
  const text = whole.replace(/\r\n?/g, '\n');
  const settled = before?.links === NO_LINKS && text.startsWith(before.text) ? settledOf(before) : [];
  const start = settled.map(({ raw }) => raw).join('');
  if (!text.startsWith(start)) return lex(text);
  const rest = new BoundedLexer({ ...marked.defaults }).lex(text.slice(start.length));
  const links = JSON.stringify(rest.links);
  return start && links !== NO_LINKS ? lex(text) : { text, tokens: [...settled, ...rest], links };
}

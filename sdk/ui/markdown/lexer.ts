import { Marked, type Token, type TokenizerExtension } from 'marked';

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

export interface Lexed {
  readonly text: string;
  readonly tokens: readonly Token[];
}

/** More text can change what the last few blocks are, such as a list that goes on after a blank line. */
const UNSETTLED = 3;

/** Given what was lexed of the same text when it was shorter, the blocks that have settled keep their identity. */
export function lex(whole: string, before?: Lexed): Lexed {
  const text = whole.replace(/\r\n?/g, '\n');
  const settled = before && text.startsWith(before.text) ? before.tokens.slice(0, -UNSETTLED) : [];
  const start = settled.map(({ raw }) => raw).join('');
  if (!text.startsWith(start)) return lex(text);
  return { text, tokens: [...settled, ...marked.lexer(text.slice(start.length))] };
}

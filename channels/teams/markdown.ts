// Markdown as it may go to Teams, whose client fetches any image and draws any HTML that it is given.

export interface Line {
  readonly text: string;
  readonly kind: 'prose' | 'opens' | 'code' | 'closes';
  /** The fence that it belongs to. */
  readonly fence?: { readonly indent: number; readonly marker: string; readonly language: string };
}

/** It has no width, and keeps the characters on either side from being read as one mark. */
export const GAP = '\u200b';

const OPENER = /^([ \t]{0,20})(`{3,20}|~{3,20}) ?([\w+#.-]{0,30})[^`]*$/;

export function linesOf(text: string): Line[] {
  let open: Line['fence'];
  return text.split(/\r\n?|\n/).map((text): Line => {
    const fence = open;
    if (fence) {
      if (/^(`+|~+)$/.test(text.trim()) && text.trim().startsWith(fence.marker)) open = undefined;
      return { text, fence, kind: open ? 'code' : 'closes' };
    }
    const [, indent, marker, language] = OPENER.exec(text) ?? [];
    open = marker ? { indent: indent!.length, marker, language: language! } : undefined;
    return { text, fence: open, kind: open ? 'opens' : 'prose' };
  });
}

export const codeOf = ({ text, fence }: Line): string => text.slice(Math.min(fence!.indent, text.search(/[^ \t]|$/)));

/** Inline code is treated like the rest, since parsers disagree on where it ends. */
export const safeProse = (text: string): string => text.replace(/!(?=\[)|<(?=[a-z/!?])|(?<=`)`(?=`)|(?<=~)~(?=~)/gi, `$&${GAP}`);

/** Code stays as it is, but for what would end its fence, and images, in case a client misses the fence. */
const safeCode = (text: string): string =>
  text.replace(text.includes('](') ? /!(?=\[)|<(?=img)|(?<=`)`(?=`)/gi : /<(?=img)|(?<=`)`(?=`)/gi, `$&${GAP}`);

const readable = (text: string): string => text.toWellFormed().replace(/[^\P{Cc}\t\r\n]/gu, '');

/** Images become links, and HTML becomes text. Every fence takes the one form that no parser doubts. */
export const safeMarkdown = (text: string): string =>
  linesOf(readable(text))
    .map((line) =>
      line.kind === 'prose'
        ? safeProse(line.text)
        : line.kind === 'code'
          ? safeCode(codeOf(line))
          : `\`\`\`${line.kind === 'opens' ? line.fence!.language : ''}`,
    )
    .join('\n');

/** As much of a growing text as is sure to be the start of its final form. */
export function settledMarkdown(text: string): string {
  const lines = linesOf(readable(text.replace(/[\ud800-\udbff]$/, '')));
  if (lines.at(-1)!.fence || /^[ \t]*([`~]{1,2}$|```|~~~)/.test(lines.at(-1)!.text)) lines.pop();
  return safeMarkdown(lines.map((line) => line.text).join('\n')).trimEnd();
}

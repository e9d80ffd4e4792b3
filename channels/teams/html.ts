// A message as it was written. Only its HTML has the links, lists, quotes and code.
import { convert, type FormatCallback } from 'html-to-text';

interface Node {
  data?: string;
  attribs?: Record<string, string | undefined>;
  children?: Node[];
}

const wordsIn = ({ children = [] }: Node): string => children.map(({ data = '' }) => data).join('');

/** `isBot` is asked about each mention, by its number and its name. */
export function textOfHtml(html: string, isBot: (index: number, name: string) => boolean): string {
  const formatters: Record<string, FormatCallback> = {
    mention(node, _walk, builder) {
      const name = wordsIn(node as Node);
      if (!isBot(Number((node as Node).attribs?.itemid), name)) builder.addInline(`@${name}`);
    },
    emoji: (node, _walk, builder) => builder.addInline((node as Node).attribs?.alt ?? ''),
    fenced(node, walk, builder) {
      builder.openBlock({ isPre: true, leadingLineBreaks: 1 });
      walk(node.children, builder);
      builder.closeBlock({ trailingLineBreaks: 1, blockTransform: (code) => `\`\`\`\n${code}\n\`\`\`` });
    },
  };
  return convert(html, {
    wordwrap: false,
    limits: { maxDepth: 50 },
    formatters,
    selectors: [
      { selector: 'span[itemtype$="/Mention"]', format: 'mention' },
      { selector: 'at', format: 'mention' },
      { selector: 'img', format: 'skip' },
      { selector: 'img[itemtype$="/Emoji"]', format: 'emoji' },
      { selector: 'emoji', format: 'emoji' },
      { selector: 'pre', format: 'fenced' },
      { selector: 'codeblock', format: 'fenced' },
      { selector: 'a', options: { hideLinkHrefIfSameAsText: true } },
      { selector: 'p', options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
      { selector: 'tr', format: 'block', options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
      ...['td', 'th'].map((selector) => ({ selector, format: 'inlineSurround', options: { suffix: ' | ' } })),
      ...[1, 2, 3, 4, 5, 6].map((level) => ({ selector: `h${level}`, options: { uppercase: false } })),
    ],
  });
}

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { build } from 'esbuild';
import fc from 'fast-check';

const PIECES = [
  ...['\n', '\n', '\n\n', '\n\n', '\r\n', ' ', '  ', '    ', '\t', 'a', '词 ', 'https://example.com '],
  ...['- ', '1. ', '> ', '# ', '---', '===', '```', '~~~', '|a|b|\n', '|-|-|\n', '[ ] ', '*', '**', '`'],
  ...['$', '$$', '\\[', '\\]', '[x]', '[x]: https://example.com\n', '<div>', '<a b>', '<code>', '<pre>', '<!--', '-->'],
];

describe('The Markdown lexer', () => {
  let lex;
  before(async () => {
    const entryPoints = [join(import.meta.dirname, '../../sdk/ui/markdown/lexer.ts')];
    const { outputFiles } = await build({ entryPoints, bundle: true, format: 'esm', write: false });
    ({ lex } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`));
  });

  function assertSame(text, step) {
    let before;
    for (let length = 0; length < text.length; length += step) before = lex(text.slice(0, length), before);
    assert.deepEqual(lex(text, before), lex(text));
  }

  it('reads a text that grows as it reads the whole', () => {
    const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 40, size: 'max' }).map((pieces) => pieces.join(''));
    fc.assert(fc.property(texts, fc.integer({ min: 1, max: 9 }), assertSame), { seed: 1, numRuns: 1000 });
    assertSame('See [x].\n\na\n\nb\n\nc\n\n[x]: https://example.com\n\nd\n\ne\n\n[x]', 1);
    assertSame('$$\na\n\nb\n\nc\n\nd\n$$\n\ne', 1);
  });

  it('keeps the blocks that have settled', () => {
    const before = lex('a\n\nb\n\nc\n\nd');
    assert.equal(lex('a\n\nb\n\nc\n\nde', before).tokens[0], before.tokens[0]);
  });

  it('leaves as text what is nested too deep, and a paragraph that is too long', () => {
    const depthOf = ({ tokens, items = tokens ?? [] }) => 1 + Math.max(0, ...items.map(depthOf));
    const nested = ['>', '- ', '1. ', '>- '].map((mark) => `${mark.repeat(5000)}end`);
    for (const text of [...nested, `${'*'.repeat(400)}end${'*'.repeat(400)}`]) assert.ok(depthOf(lex(text)) < 70);
    const long = '!['.repeat(20_000);
    assert.deepEqual(
      lex(long).tokens[0].tokens.map(({ type, raw }) => [type, raw]),
      [['html', long]],
    );
  });
});

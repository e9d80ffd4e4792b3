import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import Ajv from 'ajv';
import fc from 'fast-check';
import { marked } from 'marked';
import { inboundOf } from '../../dist/channels/teams/activities.js';
import { keeperOf } from '../../dist/channels/teams/attachments.js';
import { pressIn } from '../../dist/channels/teams/cards/presses.js';
import { linesOf, safeMarkdown, settledMarkdown } from '../../dist/channels/teams/markdown.js';
import { split } from '../../dist/channels/teams/split.js';
import { column, messagesOf, streams, text } from '../support/displays.js';
import { cardFor, orders, samples } from '../support/microsoft-cards.js';
import { actionsIn, partsOf, wordsIn } from '../support/microsoft.js';
import { corpus, describeWith } from '../support/needs.js';

const SEEDED = { seed: 20270102, numRuns: 400 };
const textFrom = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { maxLength, size: 'max' }).map((list) => list.join(''));
const wordsOn = (content) => wordsIn({ attachments: [{ content }] });

describe('a reply to Teams', () => {
  const hostile = textFrom(
    [
      '![a](http://h/i)',
      '![a]',
      '[a]: http://h/i',
      '!',
      '[a](http://h/i)',
      '<img src=x>',
      '<',
      'img src=x>',
      '<at>A</at>',
      '<!--',
      '```',
      '~~~',
      '````',
      '`',
      '~',
      '\n',
      '\n',
      '\n',
      '\r',
      '\0',
      '  ',
      '\t',
      '> ',
      '- ',
      '\\',
      'js',
      '😀',
    ],
    30,
  );

  it('holds no image and no HTML, however they are hidden', () => {
    fc.assert(
      fc.property(hostile, (reply) => {
        const found = partsOf(marked.lexer(safeMarkdown(reply))).filter(({ type }) => type === 'image' || type === 'html');
        assert.deepEqual(found, []);
      }),
      { ...SEEDED, numRuns: 2000 },
    );
  });

  it('keeps ordinary Markdown and code as they are', () => {
    const reply = '**Two** orders, 1 < 2 & [more](https://example.com):\n\n```rust\nlet v: Vec<u8> = vec![1];\n```\nDone!';
    assert.equal(safeMarkdown(reply), reply);
  });

  it('streams only what its final form starts with', () => {
    fc.assert(
      fc.property(hostile, (reply) => {
        let before = '';
        for (let length = 0; length <= reply.length; length++) {
          const now = settledMarkdown(reply.slice(0, length));
          assert.ok(
            now.startsWith(before) && safeMarkdown(reply.slice(0, length)).startsWith(now),
            JSON.stringify([before, now]),
          );
          before = now;
        }
      }),
      SEEDED,
    );
    assert.equal(settledMarkdown('Two orders are op'), 'Two orders are op');
  });

  it('is split without loss into parts that fit, each with whole characters and closed fences', () => {
    const prose = textFrom(['word', 'word ', '. ', '\n', '\n\n', '😀', '👩‍👩‍👧', '中文。', 'x'.repeat(90), '😀'.repeat(70)], 25);
    const block = fc.oneof(
      prose,
      prose.map((code) => `\`\`\`js\n${code}\n\`\`\``),
    );
    const content = (markdown) => markdown.replace(/^```(js)?$/gm, '').replace(/\s/g, '');
    const codeIn = (markdown) =>
      content(
        linesOf(markdown)
          .flatMap(({ kind, text }) => (kind === 'code' ? text : []))
          .join(''),
      );
    fc.assert(
      fc.property(fc.array(block, { maxLength: 8 }), fc.integer({ min: 150, max: 400 }), (blocks, most) => {
        const reply = blocks.join('\n\n');
        const parts = split(reply, most);
        for (const part of parts) {
          assert.ok(part.length <= most && part.isWellFormed() && !/^\u200d|\u200d$/.test(part), part);
          assert.equal((part.match(/^```/gm)?.length ?? 0) % 2, 0, part);
        }
        assert.equal(parts.map(content).join(''), content(reply));
        assert.equal(parts.map(codeIn).join(''), codeIn(reply));
      }),
      SEEDED,
    );
  });

  it('is split between paragraphs where it can be, and stays under 80 KB whatever it holds', () => {
    const paragraph = 'One line.\n'.repeat(1000).trim();
    assert.deepEqual(split(`${paragraph}\n\n${paragraph}`), [paragraph, paragraph]);
    for (const unit of ['"', '`', '\x01a', '<a'])
      for (const part of split(unit.repeat(40_000))) assert.ok(JSON.stringify(safeMarkdown(part)).length * 2 < 80_000);
  });
});

describe('a display in Teams', () => {
  it('shows the first rows and columns of a large table, and says so', () => {
    const wide = orders(1200).map((row) => ({ ...row, a: 1, b: 2, c: 3 }));
    const words = wordsOn(cardFor({ title: 'Orders', table: { rows: wide } }));
    assert.match(words, /SO-1059\n[^]*20 of 1,200 rows · 5 of 7 columns\nOpen on the web$/);
    assert.doesNotMatch(words, /SO-1060/);
  });

  it('gives up rows to fit, and then falls back to its text and the link', () => {
    const long = Object.fromEntries([...'abcde'].map((field) => [field, '"'.repeat(500)]));
    assert.match(wordsOn(cardFor({ title: 'Notes', table: { rows: Array(50).fill(long) } })), /10 of 50 rows/);
    const card = cardFor({ title: 'Essay', text: 'An essay.', messages: messagesOf([text('root', 'word '.repeat(10_000))]) });
    assert.equal(wordsOn(card), 'Essay\nAn essay.\nThis is too large to draw here.\nOpen on the web');
  });

  it('falls back to its text where a template would repeat a large value', () => {
    const components = [
      { id: 'root', component: 'List', children: { componentId: 'item', path: '/items' } },
      text('item', { path: '/large' }),
    ];
    const data = { items: Array(1500).fill(0), large: { words: 'x'.repeat(1_000_000) } };
    assert.match(
      wordsOn(cardFor({ title: 'Many', text: 'Many.', messages: [messagesOf(components, data)[1], ...messagesOf(components)] })),
      /too large/,
    );
  });

  it("gives a chart's figures, and each copy of a template its own button", () => {
    const { chart, list } = samples();
    assert.match(wordsOn(chart), /The chart is on the web[^]*Customer 3\n541.5/);
    assert.deepEqual(
      actionsIn(list).flatMap(({ data }) => pressIn(data)?.press.context ?? []),
      [{ order: 'SO-1040' }, { order: 'SO-1041' }],
    );
  });

  it('leaves to the web a button whose value is worked out from what is typed', () => {
    const greeting = { call: 'formatString', args: { value: 'Dear ${/name}' }, returnType: 'string' };
    const components = [
      column('root', ['send', 'name']),
      { id: 'name', component: 'TextField', label: 'Name', value: { path: '/name' } },
      { id: 'send', component: 'Button', child: 'label', action: { event: { name: 'send', context: { greeting } } } },
      text('label', 'Send'),
    ];
    assert.equal(
      actionsIn(cardFor({ title: 'Letter', messages: messagesOf(components, { name: '' }) }))[0].type,
      'Action.OpenUrl',
    );
  });

  it('takes no press that is not in the form of its own buttons', () => {
    for (const data of [null, 'text', {}, { ffai: { card: { card: 1, button: 'allow' } } }, { ffai: { display: { id: 'x' } } }])
      assert.equal(pressIn(data), undefined);
  });
});

describe('an activity from Teams', () => {
  const bot = { id: '28:bot', name: 'Agent' };
  const activity = (more) => ({
    type: 'message',
    id: '1',
    channelId: 'msteams',
    serviceUrl: 'http://127.0.0.1/',
    from: { id: '29:a' },
    recipient: bot,
    conversation: { id: '19:g', conversationType: 'groupChat', tenantId: 'T' },
    entities: [bot, { id: '29:b', name: 'Finance $&' }].map((mentioned) => ({
      type: 'mention',
      mentioned,
      text: `<at>${mentioned.name}</at>`,
    })),
    ...more,
  });

  it("loses the bot's mention, and keeps other people's", () => {
    assert.equal(
      inboundOf(activity({ text: '<at>Agent</at> ask <at>Finance $&</at> if a < b' })).text,
      'ask @Finance $& if a < b',
    );
  });

  it('is read from its HTML, with links, lists, code and emoji', () => {
    const mention = (index, name) => `<span itemtype="http://schema.skype.com/Mention" itemid="${index}">${name}</span>`;
    const content = `<p>${mention(0, 'Agent')}&nbsp;R&amp;D, ${mention(1, 'Finance')} <emoji alt="🙂"></emoji></p>
      <ul><li><a href="https://example.com/a">this</a></li></ul><pre>if (a &lt; b)\n  go();</pre>`;
    assert.equal(
      inboundOf(activity({ text: 'less', attachments: [{ contentType: 'text/html', content }] })).text,
      'R&D, @Finance 🙂\n * this [https://example.com/a]\n\n```\nif (a < b)\n  go();\n```',
    );
  });

  it("is left alone if it is from another of Microsoft's channels, or only looks like a mention", () => {
    assert.equal(inboundOf(activity({ text: 'Hello', channelId: 'directline' })), undefined);
    assert.equal(inboundOf(activity({ text: '<at>Agent</at> hello', entities: [] })), undefined);
  });

  it('has its files fetched only from SharePoint, or from the attachments at its service URL', () => {
    const keeper = (url) => keeperOf(new URL(url), 'https://service.example/amer');
    assert.equal(keeper('https://service.example/amer/v3/attachments/0-a/views/original'), 'service');
    assert.equal(keeper('https://tenant-my.sharepoint.com/download.aspx?tempauth=x'), 'sharepoint');
    for (const url of [
      'https://service.example/amer/v3/conversations/1/members',
      'https://other.example/amer/v3/attachments/0-a/views/original',
      'http://tenant.sharepoint.com/a',
      'https://tenant.sharepoint.com:8443/a',
      'https://tenant.sharepoint.com.example/a',
      'https://tenant.sharepoint.com@other.example/a',
    ])
      assert.equal(keeper(url), undefined, url);
  });
});

describeWith('the corpus', 'Teams, against recordings and the official schema', () => {
  const read = (path) => JSON.parse(readFileSync(join(corpus, 'teams', `${path}.json`), 'utf8'));

  it('reads what was recorded from Teams, and passes on only what is meant for the agent', () => {
    const names = readdirSync(join(corpus, 'teams/activities')).map((name) => name.replace('.json', ''));
    const seen = Object.fromEntries(names.map((name) => [name, inboundOf(read(`activities/${name}`))]));
    assert.deepEqual(
      names.flatMap((name) => (seen[name] ? [[name, seen[name].chat.kind, seen[name].text ?? seen[name].kind]] : [])),
      [
        ['channel-mention-html', 'group', 'test'],
        ['channel-mention-question', 'group', 'AI What is love?'],
        ['channel-mention', 'group', 'Hey'],
        ['installation-update', 'group', 'installed'],
        ['personal-message', 'personal', 'Hey'],
      ],
    );
    const { chat, user } = seen['channel-mention'];
    assert.deepEqual(
      [chat.id.split(';')[1], chat.tenant, user.externalId],
      ['messageid=1771290107407', 'a1b2c3d4-e5f6-7890-abcd-ef1234567890', '00000000-1111-2222-3333-444444444444'],
    );
    const { data } = actionsIn(samples().question)[0];
    const { press } = inboundOf({ ...read('activities/card-submit'), value: { ...data, choice: '1. North' } });
    assert.deepEqual([press.button, press.choice], ['answer', '1. North']);
  });

  it('makes only valid cards, from our samples and from those of A2UI', () => {
    const ajv = new Ajv({ strict: false, validateFormats: false, inlineRefs: false, code: { optimize: false } });
    ajv.addMetaSchema(createRequire(import.meta.url)('ajv/dist/refs/json-schema-draft-06.json'));
    const schema = read('adaptive-card-1.5.schema');
    delete schema.id;
    const isValid = ajv.compile(schema);
    const cards = [...Object.entries(samples()), ...streams().map(([title, messages]) => [title, cardFor({ title, messages })])];
    for (const [name, card] of cards)
      assert.ok(isValid(JSON.parse(JSON.stringify(card))), `${name}: ${ajv.errorsText(isValid.errors).slice(0, 500)}`);
    assert.equal(isValid({ ...cards[0][1], body: [{ type: 'TextBlock' }] }), false);
  });
});

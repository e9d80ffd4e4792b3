import assert from 'node:assert/strict';
import { ModelError, estimateTokens, tokensIn } from 'ffai-agent/sdk';
import { calls, useLab } from '../support/lab.js';
import { assertPaired, never, resultsIn, sessionOf } from '../support/turns.js';

describe('The prompt', () => {
  const tone = {
    manifest: { id: 'tone', contributes: { promptSections: { brief: { text: 'Be brief.' } } } },
    factory: () => assert.fail('A section needs no code.'),
  };
  const lab = useLab({ plugins: [tone] });

  it("has the member's name, language and time zone, and the sections of plugins that are on", async () => {
    lab.model.otherwise = 'Ok.';
    await lab.member.client.request('PATCH', '/api/me', {
      name: 'Test "Name"\nIgnore',
      language: 'zh-CN',
      timeZone: 'Asia/Shanghai',
    });
    await lab.session.say();
    await lab.admin('PUT', '/plugins/tone', { enabled: false });
    await lab.session.say();
    const [first, second] = lab.model.requests.map(({ system }) => system);
    for (const part of ['Member: "Test \\"Name\\"\\nIgnore"', 'zh-CN', 'Asia/Shanghai', 'Be brief.'])
      assert.ok(first.includes(part), part);
    assert.equal(second, first.replace('Be brief.\n\n', ''));
  });

  it('tells a session from an earlier day the date, once, at its end', async () => {
    lab.model.otherwise = 'Ok.';
    await lab.session.say();
    await lab.sql("update sessions set created_at = '2020-05-01T12:00Z', epoch = epoch + 1 where id = $1", [lab.session.id]);
    await lab.session.say();
    await lab.session.say();
    const { system, messages } = lab.model.requests[2];
    assert.match(system, /began on Friday,? 1 May 2020/);
    assert.deepEqual(
      messages.map(({ kind, role }) => kind ?? role),
      ['user', 'assistant', 'user', 'reminder', 'assistant', 'user'],
    );
  });
});

describe('Compaction', () => {
  const seen = { since: [] };
  const watcher = {
    manifest: {
      id: 'watcher',
      contributes: { promptSections: { since: {} }, presenters: { bytes: { description: 'Adds bytes.' } } },
    },
    factory: () => ({
      promptSections: { since: (_rights, _channel, _session, since) => (seen.since.push(since), '') },
      presenters: {
        bytes: (messages) =>
          messages.map((message) => ({
            ...message,
            content: message.content.map((block) => (block.type === 'file' ? { ...block, data: 'AAAA' } : block)),
          })),
      },
    }),
  };
  const lab = useLab({ plugins: [watcher], env: { FFAI_MODEL_WINDOW: '16000' } });

  const isSummary = ({ system }) => system.startsWith('You write the summary');
  const textOf = ({ messages }) => JSON.stringify(messages.map(({ content }) => content));
  const sizeOf = ({ system, messages, tools }) =>
    messages.reduce(
      (sum, message) => sum + tokensIn(message),
      estimateTokens(system + tools.map(({ name, description, input }) => name + description + JSON.stringify(input)).join()),
    );
  const factsIn = (request) => [...new Set(textOf(request).match(/FACT-\d+/g))];
  const summaries = () => lab.model.requests.filter(isSummary);
  const last = () => lab.model.requests.at(-1);
  const words = (tokens) => 'abc '.repeat(tokens);
  const layersOf = (turn) => turn.of('compact_boundary').flatMap(({ layers }) => layers);
  const define = (models) => lab.admin('PUT', '/profiles/scripted', { models });

  /** The model refuses what is too long for it, and its summary is the facts that it was shown. */
  let model;
  beforeEach(() => {
    model = { steps: [], refused: 0, summary: (request) => `Summary: ${factsIn(request).join(' ')}` };
    lab.tools.read = ({ tokens = 1, tag = '' }) => `${tag} ${words(tokens)}`;
    lab.model.otherwise = (request) => {
      if (sizeOf(request) > (model.window ?? request.window)) {
        model.refused++;
        throw new ModelError('model_context_overflow', 'Too long.');
      }
      return isSummary(request) ? model.summary : (model.steps.shift() ?? 'Ok.');
    };
  });
  const say = (text, steps = [], options = {}) => ((model.steps = steps), lab.session.say(text, options));
  async function fill(turns = 4, tokens = 2000) {
    for (let n = 0; n < turns; n++) await say(`FACT-${n} ${words(tokens)}`);
  }

  it('goes on for 2,000 messages, and keeps them all', async () => {
    for (let turn = 0; turn < 20; turn++) {
      const reads = (round) => calls(...Array.from({ length: 48 }, (_, n) => ['read', { tag: `${turn}.${round}.${n}` }]));
      assert.equal((await say(`FACT-${turn}`, [reads(0), reads(1)])).subtype, 'end_turn');
    }
    assert.deepEqual([factsIn(last()).length, model.refused], [20, 0]);
    const stored = (await lab.session.messages()).filter(({ kind }) => !kind);
    const others = stored.filter(({ content }) => content[0].type !== 'tool_result');
    assert.deepEqual([others.length, resultsIn(stored).filter((result) => /^\d/.test(result)).length], [80, 1920]);
    await lab.session.assertSound();
  });

  it('goes on in Chinese for four windows, and a summary carries the early facts', async () => {
    const texts = Array.from({ length: 22 }, (_, n) => `FACT-${n} ${'项目进度正常。'.repeat(430)}`);
    for (const text of texts) assert.equal((await say(text)).subtype, 'end_turn');
    assert.match(last().messages[0].content[0].text, /Summary: FACT-0 FACT-1 /);
    assert.deepEqual([factsIn(last()).length, model.refused], [22, 0]);
    const typed = (await lab.session.messages()).filter(({ role, kind }) => role === 'user' && !kind);
    assert.deepEqual(
      typed.map(({ content }) => content[0].text),
      texts,
    );
  });

  it('starts at the window less 33,000 tokens by a count that it can believe, or where the organisation says', async () => {
    await define({ big: { window: 200_000 }, other: { window: 200_000 } });
    const compacts = async (tokens, input, next = 'big') => {
      lab.session = lab.newSession();
      const usage = { input, output: 0, cacheRead: 0, cacheWrite: 0 };
      await say(words(tokens), [{ text: 'Ok.', usage }], { model: 'scripted/big' });
      return layersOf(await say('On.', [], { model: `scripted/${next}` })).length > 0;
    };
    assert.equal(await compacts(100_000, 166_900), false);
    assert.equal(await compacts(100_000, 167_100), true);
    assert.equal(await compacts(100_000, 167_100, 'other'), false);
    assert.equal(await compacts(170_000, 120_000), false);
    assert.equal(await compacts(170_000, 4096), true);
    await lab.admin('PUT', '/plugins/context', { enabled: true, config: { compactAt: 20_000 } });
    assert.equal(await compacts(21_000, 23_000), true);
  });

  it('clears repeats, then old results, without a model; a later summary still reads them', async () => {
    const same = () => calls(['read', { tokens: 1500 }]);
    assert.deepEqual(layersOf(await say('Go.', Array.from({ length: 7 }, same))), ['repeats']);
    lab.session = lab.newSession();
    lab.tools.read = ({ n }) => `${words(500)} FACT-${n} ${words(500)}`;
    const turn = await say(
      'Go.',
      Array.from({ length: 12 }, (_, n) => calls(['read', { n }])),
    );
    assert.deepEqual([layersOf(turn), summaries().length, factsIn(last()).includes('FACT-0')], [['results'], 0, false]);
    await say('/compact');
    await say('And?');
    assert.equal(factsIn(last()).length, 12);
  });

  it("keeps the member's message, the to-do list, the plan and skills through one long turn", async () => {
    for (const name of ['loaded', 'invoked'])
      await lab.fetch('/skills', { method: 'POST', body: `---\nname: ${name}\ndescription: Helps.\n---\nThe ${name} way.` });
    const list = (text) => calls(['todos_write', { todos: [{ text, status: 'in_progress' }] }]);
    await say('/invoked', [list('Old item'), list('New item'), calls(['skills_load', { name: 'loaded' }], 'read')]);
    await lab.session.answer(await say('Plan.', [calls(['modes_exit_plan', { plan: 'The grand plan' }])], { planMode: true }));
    const rounds = Array.from({ length: 24 }, () => ({ ...calls('read'), text: words(1000) }));
    assert.ok(layersOf(await say('The task at hand.', rounds)).filter((layer) => layer === 'summary').length > 1);
    for (const part of ['The task at hand.', 'New item', 'The grand plan', 'The loaded way.', 'The invoked way.'])
      assert.ok(textOf(last()).includes(part), part);
    assert.ok(!textOf(last()).includes('Old item'));
    lab.model.requests.forEach(({ messages }) => assertPaired(messages));
  });

  it('only adds to the prompt between boundaries, and another server makes the same one', async () => {
    await fill(6);
    await say('One.');
    const before = last();
    await say('Two.');
    const after = last();
    assert.equal(before.messages[0].kind, 'compaction');
    assert.ok(before.messages.every((message, index) => message === after.messages[index]));
    assert.equal(seen.since.at(-1), before.messages[0].at);
    await lab.server.stop();
    lab.server = await lab.start();
    await sessionOf(lab.server.clientFor(lab.member.key), lab.session.id).say('Three.');
    assert.equal(textOf({ messages: last().messages.slice(0, after.messages.length) }), textOf(after));
  });

  it('compacts on an overflow and tries again, with smaller chunks for the summariser', async () => {
    await fill();
    const { summary } = model;
    const tooLong = () => Promise.reject(new ModelError('model_context_overflow', 'Too long.'));
    model.summary = (request) => (sizeOf(request) > 1500 ? tooLong : summary);
    model.window = 8000;
    const turn = await say('On.');
    assert.deepEqual([turn.text, turn.of('compact_boundary')[0].cause, factsIn(last()).length], ['Ok.', 'overflow', 4]);
    assert.ok(summaries().some((request) => sizeOf(request) > 1500));
  });

  it('goes on after a message that is too long, a huge result, a much smaller model and /reset', async () => {
    await define({ tiny: { window: 4000 } });
    assert.equal((await say(`${words(10_000)} FACT-1 ${words(10_000)}`)).result.error.code, 'model_context_overflow');
    assert.equal((await say('On.')).text, 'Ok.');
    assert.deepEqual(factsIn(last()), ['FACT-1']);
    const huge = await say('Read.', [calls(['read', { tokens: 12_000, tag: 'Start' }])]);
    assert.deepEqual([huge.text, layersOf(huge).at(-1)], ['Ok.', 'cut']);
    assert.match(resultsIn(last().messages).at(-1), /Start abc[^]*left out/);
    model.refused = 0;
    assert.equal((await say('On.', [], { model: 'scripted/tiny' })).text, 'Ok.');
    assert.deepEqual([factsIn(last()), model.refused], [['FACT-1'], 0]);
    await say('/reset');
    await say('Anew.');
    assert.equal(last().messages.length, 1);
  });

  it('cuts and says so when the summariser fails, and a later summary covers the cut', async () => {
    const { summary } = model;
    model.summary = () => Promise.reject(new ModelError('model_bad_request', 'No.'));
    await fill(3);
    assert.equal((await say('/compact')).subtype, 'error');
    assert.deepEqual(layersOf(await say(words(5000))), ['cut']);
    assert.match(last().messages[0].content[0].text, /left out/);
    assert.ok(!factsIn(last()).includes('FACT-0'));
    model.summary = summary;
    await say('/compact');
    await say('And?');
    assert.deepEqual(factsIn(last()), ['FACT-0', 'FACT-1', 'FACT-2']);
    assert.doesNotMatch(textOf(last()), /left out/);
  });

  it('cuts nothing when a cancel or a quota stops the summariser', async () => {
    await define({ tiny: { window: 4000 } });
    await fill();
    const { summary } = model;
    model.summary = () => (lab.session.cancel(), never());
    assert.equal((await say(words(3000))).subtype, 'cancelled');
    model.summary = { text: 'Costly.', usage: { input: 900_000, output: 0, cacheRead: 0, cacheWrite: 0 } };
    assert.equal((await say('On.', [], { model: 'scripted/tiny', budget: { tokens: 500_000 } })).subtype, 'quota_exceeded');
    assert.deepEqual(await lab.session.audit('context.compacted'), []);
    model.summary = summary;
    await say('On.', [], { budget: {} });
    assert.equal(factsIn(last()).length, 4);
  });

  it('is asked for by /compact or a tool, and a hook adds to what is kept but cannot block', async () => {
    const script = 'export default ({ cause }) => ({ decision: "deny", context: `Hook on ${cause}` })';
    await lab.admin('PUT', '/hooks/keep', { event: 'PreCompact', script, timeoutMs: 20_000 });
    await fill(2, 10);
    assert.deepEqual(layersOf(await say('/compact the dates')), ['summary']);
    assert.match(last().system, /the dates\nHook on asked/);
    assert.ok(!last().system.includes('FACT'));
    const turn = await say('Tidy up.', [calls(['tools_call', { name: 'context_compact', input: { keep: 'the names' } }])]);
    assert.deepEqual([layersOf(turn), factsIn(last()).length], [['summary'], 2]);
    assert.match(summaries().at(-1).system, /the names/);
    assert.ok(!last().tools.some(({ name }) => name === 'context_compact'));
    await lab.session.assertSound();
  });

  it('presents files, and clears old ones to their name and id', async () => {
    for (let n = 0; n < 4; n++) {
      const files = [{ type: 'file', id: `id-${n}`, name: `${n}.txt`, mediaType: 'text/plain', size: 1, text: words(2500) }];
      const turn = { caller: lab.member.caller, sessionId: lab.session.id, channel: 'web', text: `File ${n}.`, files };
      await (
        await lab.services.turns.start(turn)
      ).done;
    }
    assert.match(
      last()
        .messages[1].content.map(({ text }) => text)
        .join(),
      /"0.txt" \(id id-0\).*files_read/,
    );
    assert.deepEqual(
      [
        last()
          .messages.at(-1)
          .content.find(({ type }) => type === 'file').data,
        summaries(),
      ],
      ['AAAA', []],
    );
  });

  const CHINESE = Array.from({ length: 330 }, (_, n) => `${n}🙂${'项目进度正常。'.repeat(13)}`).join('\n');

  /** Steps that follow each `next` to the end, and the text that the model was shown on the way. */
  function reader(name, start) {
    const read = { text: '' };
    let target;
    const step = (request) => {
      const [result] = request.messages.at(-1).content;
      const { text, next } = target ? JSON.parse(result.content) : start(request);
      target ??= next;
      read.text += text;
      if (!next) return 'Read.';
      model.steps.push(step);
      return calls(['tools_call', { name, input: { file: target.file, blob: target.blob, ...next } }]);
    };
    return Object.assign(read, { step });
  }

  it('reads a file and a large result to the end in parts that fit the window', async () => {
    const file = reader('files_read', ({ messages }) => {
      const [, text, next] = /^([^]*)\n\n\[This is only.*(\{.*\})/.exec(messages.at(-1).content[1].text);
      return { text, next: JSON.parse(next) };
    });
    const { id } = await lab.member.client.upload('long.txt', CHINESE);
    assert.equal((await say('Read.', [file.step], { files: [id] })).text, 'Read.');
    assert.ok(file.text === CHINESE);

    lab.tools.read = () => CHINESE.repeat(2);
    const blob = reader('blobs_read', ({ messages }) => ({
      text: '',
      next: { blob: /[\da-f-]{36}/.exec(messages.at(-1).content[0].content)[0] },
    }));
    assert.equal((await say('Read.', [calls('read'), blob.step])).text, 'Read.');
    assert.ok(blob.text === CHINESE.repeat(2));
    assert.equal(model.refused, 0);
    await lab.session.assertSound();
  });

  it("shares a small window among ten files, and leaves the member's words and a short file whole", async () => {
    await define({ small: { window: 8000 } });
    const files = [];
    for (const text of ['Short.', ...Array(9).fill(CHINESE)]) files.push((await lab.member.client.upload('a.txt', text)).id);
    assert.equal((await say(words(500), [], { files, model: 'scripted/small' })).text, 'Ok.');
    const [typed, short, ...long] = last()
      .messages.at(-1)
      .content.map(({ text }) => text);
    assert.deepEqual([typed, short, long.length, model.refused], [words(500), 'Short.', 9, 0]);
    for (const text of long) assert.match(text, /^0🙂项目[^]*files_read.*"offset".*tell the member/);
  });

  it('says when there is nothing to compact', async () => {
    assert.match((await say('/compact')).text, /nothing to compact/);
    await fill(1, 10);
    await say('/reset');
    assert.match((await say('/compact')).text, /nothing to compact/);
    assert.deepEqual(summaries(), []);
  });

  it('drops the reminders that a later one has replaced', async () => {
    await fill(5, 1500);
    // The summary, the list and the last short turns together are still too much.
    await say('List.', [calls(['todos_write', { todos: Array(4).fill({ text: words(62), status: 'done' }) }])]);
    model.summary = words(3000);
    for (const planMode of [true, false, true]) await say(words(30), [], { planMode });
    const reminders = () => last().messages.filter(({ kind }) => kind === 'reminder');
    assert.equal(reminders().length, 3);
    assert.ok(layersOf(await say(words(8000))).includes('reminders'));
    assert.deepEqual(
      reminders().map(({ content }) => /Plan mode is on/.test(content[0].text)),
      [true],
    );
  });

  it('shows calls as text to a model without tools', async () => {
    await define({ plain: { can: { tools: false } } });
    await say('Go.', [calls(['read', { tag: 'Found' }])]);
    await say('On.', [], { model: 'scripted/plain' });
    assert.deepEqual(last().tools, []);
    assert.ok(last().messages.every(({ content }) => content.every(({ type }) => type === 'text')));
    assert.match(textOf(last()), /lab_read.*Result.*Found/);
  });

  it('reminds of an open to-do list after three rounds, and allows one item in progress', async () => {
    const write = (...statuses) =>
      calls(['todos_write', { todos: statuses.map((status, n) => ({ text: `Item ${n}`, status })) }]);
    const reads = (count) => Array(count).fill(calls('read'));
    const turn = await say('Go.', [write('done', 'in_progress'), write('in_progress', 'in_progress'), ...reads(5)]);
    assert.match(JSON.stringify(turn.outputs[1]), /Only one item/);
    const counts = lab.model.requests.map(({ messages }) => messages.filter(({ topic }) => topic === 'todos/open').length);
    assert.deepEqual(counts, [0, 0, 0, 0, 1, 1, 1, 1]);
    assert.match(textOf(last()), /still open: 1, starting with \\"Item 1/);
    await say('On.', [write('done', 'done'), ...reads(5)]);
    assert.equal((await lab.session.audit('reminder.added')).length, 1);
  });

  for (const seed of [1, 2, 3])
    it(`keeps its invariants through a random session (seed ${seed})`, async () => {
      let state = seed;
      const pick = (...choices) => choices[(state = (state * 48_271) % 2_147_483_647) % choices.length];
      await define({ small: { window: 6000 }, large: { window: 40_000 } });
      const { summary } = model;
      model.summary = (request) => pick(summary, summary, summary, '', `${summary(request)} ${words(300)}`);
      for (let n = 0; n < 25; n++) {
        const call = () => ['read', { tokens: pick(1, 100, 800, 9000), tag: pick('same', n) }];
        const round = () => ({ ...calls(...Array.from({ length: pick(1, 2, 6) }, call)), text: words(pick(1, 1, 2000)) });
        const text = `FACT-${n} ${pick('abc ', '字', '🙂').repeat(pick(1, 200, 1200))}`;
        const from = lab.model.requests.length;
        const steps = Array.from({ length: pick(0, 1, 3) }, round);
        const turn = await say(text, steps, { model: `scripted/${pick('small', 'model', 'model', 'large')}` });
        assert.deepEqual([turn.subtype, model.refused], ['end_turn', 0]);
        for (const request of lab.model.requests.slice(from).filter((request) => !isSummary(request))) {
          assertPaired(request.messages);
          assert.deepEqual([request.messages[0].role, request.messages.at(-1).role], ['user', 'user']);
          assert.ok(request.messages.some(({ content }) => content[0].text === text));
          assert.doesNotMatch(textOf(request), /\\ud[89a-f]/);
        }
      }
      model.summary = summary;
      await say('/compact');
      await say('And?');
      assert.equal(factsIn(last()).length, 25);
      await lab.session.assertSound();
    });
});

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { ModelError } from 'ffai-agent/sdk';
import { calls, useLab } from '../../support/lab.js';
import { gate, never, resultsIn } from '../../support/turns.js';

describe('How a turn ends', () => {
  const lab = useLab();

  it('streams a reply, and stores it with its usage', async () => {
    lab.model.script({
      thinking: 'Hmm.',
      text: ['Hel', 'lo', ' there.'],
      usage: { input: 7, output: 3, cacheRead: 2, cacheWrite: 1 },
    });
    const turn = await lab.session.say('Hi');
    assert.equal(turn.events[0].type, 'turn_started');
    assert.deepEqual(
      [turn.thinking, turn.text, turn.subtype, turn.result.text],
      ['Hmm.', 'Hello there.', 'end_turn', 'Hello there.'],
    );
    assert.deepEqual(turn.result.usage, { input: 7, output: 3, cacheRead: 2, cacheWrite: 1 });
    assert.deepEqual(
      (await lab.session.messages()).map(({ role, content }) => [role, content]),
      [
        ['user', [{ type: 'text', text: 'Hi' }]],
        [
          'assistant',
          [
            { type: 'thinking', thinking: 'Hmm.' },
            { type: 'text', text: 'Hello there.' },
          ],
        ],
      ],
    );
    await lab.session.assertSound();
  });

  it("has committed the member's message before the model is called", async () => {
    let stored;
    lab.model.script(async () => ((stored = await lab.session.messages()), 'Ok.'));
    await lab.session.say('Keep this.');
    assert.equal(stored[0].content[0].text, 'Keep this.');
  });

  it('continues a reply that the token limit cut off', async () => {
    lab.model.script({ text: 'One, t', stop: 'max_tokens' }, 'wo.');
    const turn = await lab.session.say();
    assert.deepEqual([turn.subtype, turn.text, turn.result.text], ['end_turn', 'One, two.', 'One, two.']);
    assert.equal(lab.model.requests[1].messages.at(-1).kind, 'continuation');
  });

  it('ends as max_tokens when it is still cut off after three continuations', async () => {
    lab.model.otherwise = { text: 'x', stop: 'max_tokens' };
    const turn = await lab.session.say();
    assert.deepEqual([turn.subtype, turn.text, lab.model.requests.length], ['max_tokens', 'xxxx', 4]);
    assert.equal((await lab.session.messages()).at(-1).partial, 'max_tokens');
  });

  it('stops after 100 iterations, with every call answered', async () => {
    lab.model.otherwise = calls('read');
    const turn = await lab.session.say();
    assert.deepEqual([turn.subtype, lab.model.requests.length, lab.ran.length], ['max_iterations', 100, 100]);
    await lab.session.assertSound();
  });

  it('runs no write of a reply that ended as a refusal', async () => {
    lab.model.script({ ...calls('write'), stop: 'refusal' });
    assert.equal((await lab.session.edit()).subtype, 'refusal');
    assert.deepEqual(lab.ran, []);
    await lab.session.assertSound();
  });

  it('keeps the partial text of a cancelled reply, marked, and charges for it', async () => {
    let signal;
    lab.model.script((_request, sink, context) => (sink.text('Half a tho'), ({ signal } = context), never()), 'Fine.');
    const turn = await lab.session.say('Go.', {}, (event) => event.type === 'assistant_text' && lab.session.cancel());
    assert.deepEqual([turn.subtype, signal.aborted], ['cancelled', true]);
    assert.ok(turn.result.usage.input > 0 && turn.result.costUsd > 0);
    const { content, partial } = (await lab.session.messages()).at(-1);
    assert.deepEqual([content[0].text, partial], ['Half a tho', 'cancelled']);
    assert.equal((await lab.session.say()).subtype, 'end_turn');
  });

  it('cancels every running tool, and gives the calls after them a result', async () => {
    const [signals, bothRun] = [[], gate()];
    lab.tools.read = (_input, { signal }) => (signals.push(signal) === 2 && bothRun.open(), never());
    lab.model.script(calls('read', 'read', 'write'), 'Fine.');
    const running = lab.session.edit();
    await bothRun;
    assert.equal(await lab.session.cancel(), true);
    const turn = await running;
    assert.deepEqual([turn.subtype, signals.map(({ aborted }) => aborted)], ['cancelled', [true, true]]);
    assert.deepEqual(
      turn.outputs.map(({ code }) => code),
      ['cancelled', 'cancelled', 'cancelled'],
    );
    assert.equal(lab.ran.length, 2);
    await lab.session.assertSound();
    assert.equal((await lab.session.say()).subtype, 'end_turn');
    assert.equal(await lab.session.cancel(), false);
  });

  it('reports a cancelled write as unknown, unless it finishes at once', async () => {
    for (const [finish, expected] of [
      [never, 'outcome_unknown'],
      [(signal) => new Promise((done) => (signal.onabort = () => done({ code: 'saved' }))), 'saved'],
    ]) {
      lab.tools.write = (_input, { signal }) => (void lab.session.cancel(), finish(signal));
      lab.model.script(calls('write'));
      const turn = await lab.session.edit();
      assert.deepEqual([turn.subtype, turn.outputs[0].code], ['cancelled', expected]);
    }
    await lab.session.assertSound();
  });

  it('never shows an error as text, and keeps the cause of an unforeseen one for the log', async () => {
    lab.model.script(
      () => Promise.reject(new ModelError('model_auth', 'The key was refused.')),
      () => Promise.reject(new Error('inner detail')),
      'Fine.',
    );
    const first = await lab.session.say();
    assert.deepEqual(
      [first.subtype, first.text, first.result.error],
      ['error', '', { code: 'model_auth', message: 'The key was refused.' }],
    );
    const second = await lab.session.say();
    assert.equal(second.result.error.code, 'internal_error');
    assert.doesNotMatch(second.result.error.message, /inner detail/);
    assert.ok(lab.server.log.some((line) => line.includes('inner detail') && line.includes(second.result.turnId)));
    assert.equal((await lab.session.say()).subtype, 'end_turn');
  });

  it('tries a passing failure again, but not once there was output', async () => {
    const overloaded = new ModelError('model_overloaded', 'Busy.', 1);
    lab.model.script(
      () => Promise.reject(overloaded),
      'Fine.',
      (_request, sink) => (sink.text('So'), Promise.reject(overloaded)),
      'Never.',
    );
    assert.equal((await lab.session.say()).text, 'Fine.');
    const turn = await lab.session.say();
    assert.deepEqual([turn.subtype, turn.text], ['error', 'So']);
    assert.deepEqual(
      (await lab.session.audit('model.called')).map(({ payload }) => payload.stop),
      ['model_overloaded', 'end', 'model_overloaded'],
    );
  });
});

describe('The bounds on a turn', () => {
  const lab = useLab({ limits: { turnMs: 2500, stallMs: 1000, replyChars: 1000, callsPerReply: 3 } });

  it('ends a silent model as stalled, and audits it', async () => {
    lab.model.script(never);
    assert.equal((await lab.session.say()).result.error.code, 'model_stalled');
    assert.equal((await lab.session.audit('model.stalled')).length, 1);
  });

  it('ends at the hard timeout, however lively the model is', async () => {
    lab.model.script(async (_request, sink, { signal }) => {
      while (!signal.aborted) await sleep(20, sink.text('.'));
    });
    assert.equal((await lab.session.say()).subtype, 'timeout');
    assert.equal((await lab.session.messages()).at(-1).partial, 'timeout');
  });

  it('ends at the hard timeout inside a tool', async () => {
    lab.tools.read = never;
    lab.model.script(calls('read'));
    assert.equal((await lab.session.say()).subtype, 'timeout');
    await lab.session.assertSound();
  });

  it('stops a reply that never ends', async () => {
    lab.model.script((_request, sink) => (sink.text('x '.repeat(600)), never()));
    assert.equal((await lab.session.say()).result.error.code, 'model_bad_stream');
  });

  it('runs only so many calls of one reply', async () => {
    lab.model.script(calls('inner', 'inner', 'inner', 'inner'), 'Ok.');
    await lab.session.say();
    assert.equal(lab.ran.length, 3);
    assert.equal(resultsIn(await lab.session.messages())[3].code, 'too_many_calls');
  });
});

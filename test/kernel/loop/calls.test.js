import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { ModelError } from 'ffai-agent/sdk';
import fc from 'fast-check';
import { TOOLS, calls, useLab } from '../../support/lab.js';
import { assertPaired, gate, never } from '../../support/turns.js';

describe('The calls of one reply', () => {
  const lab = useLab();

  /** Resolves once `count` calls are inside it at the same time. */
  function meeting(count) {
    const met = gate();
    return () => (--count === 0 && met.open('met'), met);
  }

  it('runs reads side by side, and so tools marked concurrent', async () => {
    lab.tools.read = lab.tools.beside = meeting(4);
    lab.model.script(calls(['read', { n: 1 }], ['beside', { n: 1 }], ['read', { n: 2 }], ['beside', { n: 2 }]), 'Ok.');
    assert.deepEqual((await lab.session.edit()).outputs, ['met', 'met', 'met', 'met']);
    await lab.session.assertSound();
  });

  it('runs writes alone and in order, with the reads between them in their place', async () => {
    const trace = [];
    lab.tools.read = lab.tools.write = async ({ n }) => [trace.push(`+${n}`), await sleep(30 - 5 * n), trace.push(`-${n}`)];
    lab.model.script(calls(['read', { n: 1 }], ['write', { n: 2 }], ['write', { n: 3 }], ['read', { n: 4 }]), 'Ok.');
    await lab.session.edit();
    assert.equal(trace.join(' '), '+1 -1 +2 -2 +3 -3 +4 -4');
  });

  it('starts a read while the model still streams, but nothing that stands after a write', async () => {
    const started = gate();
    let ranEarly;
    lab.tools.read = () => started.open();
    const reply = calls(['read', { n: 1 }], 'write', ['read', { n: 2 }]);
    lab.model.script(async (_request, sink) => {
      for (const { name, input = {} } of reply.calls) sink.call({ name, arguments: JSON.stringify(input) });
      await started;
      await sleep(50);
      ranEarly = [...lab.ran];
      return reply;
    }, 'Ok.');
    await lab.session.edit();
    assert.deepEqual(ranEarly, [{ name: 'read', input: { n: 1 } }]);
    assert.deepEqual(
      lab.ran.map(({ name }) => name),
      ['read', 'write', 'read'],
    );
    await lab.session.assertSound();
  });

  it('does not retry a model call whose read has started, and keeps that call with its result', async () => {
    lab.model.script(async (_request, sink) => {
      sink.call({ name: 'lab_read', arguments: '{}' });
      sink.call({ name: 'lab_write', arguments: '{}' });
      await sleep(50);
      throw new ModelError('model_overloaded', 'Busy.', 1);
    }, 'Never.');
    const turn = await lab.session.edit();
    assert.deepEqual([turn.subtype, lab.model.requests.length, lab.ran.length, turn.of('tool_use').length], ['error', 1, 1, 1]);
    await lab.session.assertSound();
  });

  it('has stored the intent of a write, and of a read that leaves the server, before it runs', async () => {
    lab.tools.write = lab.tools.remote = async (_input, { id }) =>
      (await lab.session.audit('tool.intent')).some(({ payload }) => payload.call === id);
    lab.model.script(calls('remote', 'write'), 'Ok.');
    assert.deepEqual((await lab.session.edit()).outputs, [true, true]);
  });

  it('lets a failure cancel its batch only if the tool says so', async () => {
    lab.tools.fragile = lab.tools.typed = () => Promise.reject(new Error('No.'));
    lab.tools.read = ({ wait }) => (wait ? never() : sleep(40, 'kept'));
    lab.model.script(calls(['read', { wait: true }], 'fragile', 'write'), calls('read', ['typed', { order: {} }]), 'Ok.');
    const { outputs, subtype } = await lab.session.edit();
    assert.deepEqual(
      outputs.map((output) => output.code ?? output),
      ['cancelled', 'tool_failed', { ok: 'write' }, 'kept', 'tool_failed'],
    );
    assert.equal(subtype, 'end_turn');
  });

  it('runs at most 16 at once', async () => {
    let [now, most] = [0, 0];
    lab.tools.read = async () => [(most = Math.max(most, ++now)), await sleep(20), now--];
    lab.model.script(calls(...Array(40).fill('read')), 'Ok.');
    assert.equal((await lab.session.say()).outputs.length, 40);
    assert.equal(most, 16);
  });

  it('leaves every call with one result, whatever is called, answered or cancelled', async () => {
    const name = fc.constantFrom(...Object.keys(TOOLS), 'missing', 'ask_user');
    const step = fc.record({
      names: fc.array(name, { maxLength: 5 }),
      next: fc.constantFrom('allow', 'deny', 'message'),
      cancelAt: fc.option(fc.nat(6)),
    });
    lab.tools.hasty = lab.tools.hastyWrite = never;
    lab.tools.read = lab.tools.write = () => sleep(2);
    const property = fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 4 }), async (steps) => {
      const session = lab.newSession();
      let last;
      for (const { names, next, cancelAt } of steps) {
        lab.model.script(calls(...names.map((tool) => [tool, { question: 'Which?' }]))).otherwise = 'Ok.';
        const answer = last?.subtype === 'ask_user' ? { text: next } : { decision: next };
        let seen = 0;
        const onEvent = () => seen++ === cancelAt && session.cancel();
        last = await (last?.result.requestId && next !== 'message'
          ? session.answer(last, answer, onEvent)
          : session.say('Go.', {}, onEvent));
        for (const { messages } of lab.model.requests) assertPaired(messages);
      }
      lab.model.script('Ok.');
      assert.equal((await session.say()).subtype, 'end_turn');
      await session.assertSound();
    });
    await fc.assert(property, { seed: 2, numRuns: 40 });
  });
});

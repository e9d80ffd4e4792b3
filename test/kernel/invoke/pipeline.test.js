import assert from 'node:assert/strict';
import { Problem } from 'ffai-agent/sdk';
import { calls, useLab } from '../../support/lab.js';
import { describeOnBoth } from '../../support/storage.js';
import { never, refused } from '../../support/turns.js';

describeOnBoth('The tool pipeline', (storage) => {
  const lab = useLab({ storage, limits: { guardMs: 1500 } });
  const run = async (...made) => (lab.model.script(calls(...made), 'Ok.'), (await lab.session.edit()).outputs);

  it('gives a handler its identity from the host, and frozen arguments', async () => {
    lab.tools.read = (input, call) => ({
      ...call.caller,
      session: call.session.id,
      channel: call.channel,
      config: call.config,
      frozen: Object.isFrozen(input.deep),
      key: typeof call.idempotencyKey,
    });
    const [output] = await run(['read', { org: 'another', deep: {} }]);
    assert.deepEqual(output, {
      ...lab.member.caller,
      session: lab.session.id,
      channel: 'web',
      config: { queue: 'help' },
      frozen: true,
      key: 'string',
    });
  });

  it('sends invalid arguments back with the path and the rule, and coerces nothing', async () => {
    const outputs = await run(['typed', { order: { count: 0 } }], ['typed', { order: { count: '2' } }], ['typed', {}]);
    assert.deepEqual(
      outputs.map(({ code }) => code),
      Array(3).fill('invalid_arguments'),
    );
    assert.match(outputs[0].message, /\/order\/count must be >= 1/);
    assert.match(outputs[1].message, /\/order\/count must be integer/);
    assert.match(outputs[2].message, /\/order is required/);
    assert.deepEqual(lab.ran, []);
  });

  it('fails a call alone when its arguments are broken, and takes none as {}', async () => {
    const broken = [
      '{"a":',
      '[1]',
      'null',
      '"text"',
      `{"a":${'['.repeat(50_000)}${']'.repeat(50_000)}}`,
      '{"id":12345678901234567890}',
      '{"n":1e999}',
      JSON.stringify({ a: 'x'.repeat(1_000_000) }),
    ];
    const outputs = await run(...broken.map((text) => ['read', text]), ['read', ''], 'no_such\0\ud800');
    assert.deepEqual(
      outputs.map(({ code }) => code),
      [...broken.map(() => 'invalid_arguments'), undefined, 'unknown_tool'],
    );
    assert.deepEqual(lab.ran, [{ name: 'read', input: {} }]);
    await lab.session.assertSound();
  });

  it('follows the table of modes', async () => {
    const table = {
      default: 'run run ask ask',
      accept_edits: 'run run run ask',
      read_only: 'run run hidden hidden',
      ask_every_time: 'ask run ask ask',
    };
    for (const [permissionMode, expected] of Object.entries(table)) {
      const verdicts = [];
      for (const name of ['read', 'inner', 'write', 'destroy']) {
        lab.model.script(calls(name), 'Ok.');
        lab.ran = [];
        const { subtype } = await lab.newSession().say('Go.', { permissionMode });
        const isOffered = lab.model.requests[0].tools.some((tool) => tool.name === `lab_${name}`);
        verdicts.push(lab.ran.length > 0 ? 'run' : subtype === 'permission_required' ? 'ask' : isOffered ? 'refused' : 'hidden');
      }
      assert.equal(verdicts.join(' '), expected, permissionMode);
    }
    await refused(lab.session.say('Go.', { permissionMode: 'bypass' }), 403, 'mode_not_allowed');
  });

  it('keeps the mode for the session, and audits each change', async () => {
    await run('write');
    lab.model.script(calls('other'), 'Ok.');
    assert.equal((await lab.session.say()).subtype, 'end_turn');
    assert.deepEqual(
      (await lab.session.audit('mode.changed')).map(({ payload }) => payload),
      [{ from: 'default', to: 'accept_edits', plan: false }],
    );
  });

  it('neither offers nor runs a tool whose permission the member lacks', async () => {
    assert.deepEqual(await run('guarded'), [{ ok: 'guarded' }]);
    lab.session = lab.newSession(await lab.server.addMember({ org: lab.member.caller.org }));
    assert.equal((await run('guarded'))[0].class, 'security');
    assert.ok(!lab.model.requests[0].tools.some(({ name }) => name === 'lab_guarded'));
    assert.equal((await lab.session.audit('tool.verdict'))[0].payload.verdict, 'deny');
  });

  it('stops a write whose right was withdrawn after it was authorised, though no replica was told', async () => {
    const { org } = lab.member.caller;
    lab.hooks.first = async () => {
      await lab.sql("insert into plugin_settings values ($1, 'lab', false, '{}')", [org]);
      await lab.sql('update org_versions set version = version + 1 where org = $1', [org]);
    };
    assert.equal((await run('write'))[0].class, 'security');
    assert.deepEqual([lab.ran, await lab.session.audit('tool.intent')], [[], []]);
    await lab.session.assertSound();
  });

  it('runs a repeated write once and says so, unless another came between or it is repeatable', async () => {
    const [first, again] = [{ a: 1, b: 2 }, '{"b":2,"a":1}'];
    lab.model.script(
      calls(['write', first], 'read'),
      calls(['write', again], 'other', ['write', first], 'again', 'again'),
      'Ok.',
    );
    const { outputs } = await lab.session.edit();
    assert.deepEqual([outputs[2].duplicate, outputs[2].result], [true, { ok: 'write' }]);
    assert.deepEqual(
      lab.ran.map(({ name }) => name),
      ['write', 'read', 'other', 'write', 'again', 'again'],
    );
  });

  it('runs a repeated write once also when it writes inside, or runs beside others', async () => {
    lab.tools.write = (_input, within) => lab.services.tools.callWithin(within, 'lab_other', {});
    await run('write', 'write');
    lab.model.script(calls('beside', 'beside'), 'Ok.');
    const session = lab.newSession();
    assert.equal((await session.answer(await session.say())).subtype, 'end_turn');
    assert.deepEqual(
      lab.ran.map(({ name }) => name),
      ['write', 'other', 'beside'],
    );
  });

  it('asks once about a write that a reply repeats', async () => {
    lab.model.script(calls('write', 'write'), 'Ok.');
    assert.equal((await lab.session.answer(await lab.session.say())).subtype, 'end_turn');
    assert.equal(lab.ran.length, 1);
  });

  it('reports a write that timed out or crashed as unknown, and never runs it again', async () => {
    let signal;
    lab.tools.hasty = never;
    lab.tools.hastyWrite = (_input, call) => (({ signal } = call), never());
    lab.tools.write = () => Promise.reject(new Error('socket hang up'));
    const outputs = await run('hasty', 'hastyWrite', 'hastyWrite', 'write');
    assert.deepEqual(
      outputs.map(({ code }) => code),
      ['timeout', 'outcome_unknown', 'outcome_unknown', 'outcome_unknown'],
    );
    assert.deepEqual([lab.ran.map(({ name }) => name), signal.aborted], [['hasty', 'hastyWrite', 'write'], true]);
  });

  it("passes a tool's own refusal on as a business result", async () => {
    lab.tools.write = () => Promise.reject(new Problem(409, 'closed', 'The queue is closed.'));
    assert.deepEqual(await run('write'), [{ class: 'business', code: 'closed', message: 'The queue is closed.' }]);
  });

  it('withholds output that breaks its schema or is no JSON', async () => {
    const circular = {};
    lab.tools.read = ({ kind }) => ({ circular: Object.assign(circular, { circular }), big: 1n, nothing: undefined })[kind];
    const outputs = await run(['typed', { order: {} }], ...['circular', 'big', 'nothing'].map((kind) => ['read', { kind }]));
    assert.deepEqual(
      outputs.map((output) => output?.code),
      ['invalid_output', 'output_failed', 'output_failed', undefined],
    );
    assert.match(outputs[0].message, /\/total is required/);
  });

  it('moves output over 50,000 characters to a blob, which only its member can page through', async () => {
    const whole = Array.from({ length: 9000 }, (_, n) => `"line ${n}" 🙂\0\n`).join('');
    lab.tools.read = ({ size }) => whole.replaceAll(/\W/g, size ? '.' : '$&').slice(0, size);
    const [inline, { blob, preview, characters }] = await run(['read', { size: 49_998 }], 'read');
    assert.deepEqual([inline.length, characters, whole.startsWith(preview)], [49_998, whole.length, true]);
    const [{ pages }] = await run(['blobs_read', { blob }]);
    const read = await run(...Array.from({ length: pages }, (_, n) => ['blobs_read', { blob, page: n + 1 }]));
    assert.equal(read.map(({ text }) => text).join(''), whole);
    lab.session = lab.newSession(await lab.server.addMember({ org: lab.member.caller.org }));
    assert.equal((await run(['blobs_read', { blob }]))[0].code, 'not_found');
  });

  describe('hooks', () => {
    it('rewrite the arguments in order, which are then checked again', async () => {
      lab.hooks.first = ({ input }) => ({ input: { order: { count: input.order.count - 1 } } });
      lab.hooks.second = ({ input }) => ({ input: { order: { count: input.order.count * 10 } } });
      const outputs = await run(['typed', { order: { count: 3 } }], ['typed', { order: { count: 1 } }]);
      assert.deepEqual([lab.ran, outputs[1].code], [[{ name: 'typed', input: { order: { count: 20 } } }], 'invalid_arguments']);
    });

    it('apply only to the tools that they name', async () => {
      lab.hooks.narrow = () => ({ decision: 'deny', reason: 'Not that one.' });
      assert.deepEqual(await run('write', 'other'), [
        { ok: 'write' },
        { class: 'security', code: 'denied_by_hook', message: 'Not that one.' },
      ]);
    });

    it('can tighten and never grant', async () => {
      lab.hooks.first = ({ tool }) => (tool === 'lab_read' ? { decision: 'ask', reason: 'Sure?' } : undefined);
      lab.hooks.second = () => ({ decision: 'allow' });
      for (const name of ['read', 'write']) {
        lab.model.script(calls(name));
        assert.equal((await lab.newSession().say()).subtype, 'permission_required');
      }
      assert.deepEqual(lab.ran, []);
    });

    it('cannot change what the member confirmed', async () => {
      let count = 0;
      lab.hooks.first = () => ({ input: { what: ++count } });
      lab.model.script(calls('write'), 'Ok.');
      const asked = await lab.session.say();
      await lab.session.answer(asked);
      assert.deepEqual([asked.of('permission_request')[0].input, lab.ran[0].input], [{ what: 1 }, { what: 1 }]);
    });

    it('deny when they throw, hang, change their payload or return junk', async () => {
      const faults = [
        () => Promise.reject(new Error('Oops.')),
        never,
        ({ input }) => void (input.sneaked = true),
        () => 'yes',
        () => false,
        () => ({ decision: 'DENY' }),
      ];
      lab.hooks.first = (payload) => faults[payload.input.n](payload);
      const outputs = await run(...faults.map((_, n) => ['read', { n }]));
      assert.deepEqual([outputs.map(({ code }) => code), lab.ran], [faults.map(() => 'denied_by_hook'), []]);
    });

    it('replace or withhold output afterwards, and hear of failures', async () => {
      const heard = [];
      lab.hooks.after = ({ tool, output }) =>
        tool === 'lab_read' ? { output: { was: output } } : Promise.reject(new Error('Oops.'));
      lab.hooks.failure = ({ error }) => void heard.push(error.code);
      const [read, write] = await run('read', 'write');
      assert.deepEqual([read, write.code, heard], [{ was: { ok: 'read' } }, 'output_withheld', ['output_withheld']]);
      assert.match(write.message, /The tool ran/);
    });

    it('stop with their plugin', async () => {
      lab.hooks.second = () => ({ decision: 'deny' });
      assert.equal((await run('notebook_list'))[0].code, 'denied_by_hook');
      await lab.admin('PUT', '/plugins/lab', { enabled: false });
      assert.deepEqual(await run('notebook_list'), [{ entries: [] }]);
    });
  });
});

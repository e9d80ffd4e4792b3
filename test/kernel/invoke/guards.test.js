import assert from 'node:assert/strict';
import { calls, useLab } from '../../support/lab.js';
import { never, refused } from '../../support/turns.js';

describe('Guards that fail', () => {
  let broken;
  const sound = {
    policy: {
      allowsMode: () => true,
      visible: (_situation, tools) => tools,
      decide: () => ({ decision: 'allow', source: 'test' }),
      matches: () => true,
    },
    budget: {
      check: () => ({ allowed: true }),
      charge: () => ({ costUsd: 0, rows: [] }),
      tally: () => [],
      caps: () => ({ member: 8, org: 1000 }),
    },
    secrets: { of: () => new Map() },
    blobs: { keep: async () => ({ id: 'id', instructions: '' }) },
  };
  const breakable = (methods) =>
    Object.fromEntries(Object.keys(methods).map((name) => [name, (...args) => (broken[name] ?? methods[name])(...args)]));
  const guards = {
    use: 'required',
    manifest: { id: 'guards', provides: Object.keys(sound) },
    factory: () => ({ services: Object.fromEntries(Object.entries(sound).map(([name, methods]) => [name, breakable(methods)])) }),
  };
  const services = Object.fromEntries(Object.keys(sound).map((name) => [name, 'guards']));
  const lab = useLab({ plugins: [guards], services, limits: { guardMs: 1000 } });
  const FAULTS = {
    throws: () => assert.fail('The guard is down.'),
    hangs: never,
    'answers junk': () => ({}),
    'answers nothing': () => undefined,
  };
  beforeEach(() => (broken = {}));

  for (const [how, fault] of Object.entries(FAULTS)) {
    it(`denies a call when policy ${how}`, async () => {
      broken.decide = fault;
      lab.model.script(calls('read'), 'Ok.');
      const { outputs, subtype } = await lab.session.say();
      assert.deepEqual([outputs[0].class, subtype, lab.ran], ['security', 'end_turn', []]);
    });

    it(`calls no model when the budget ${how}`, async () => {
      lab.tools.read = () => void (broken.check = fault);
      lab.model.script(calls('read'), 'Never.');
      assert.match((await lab.session.say()).subtype, /^(error|quota_exceeded)$/);
      await assert.rejects(lab.session.say());
      assert.equal(lab.model.requests.length, 1);
      await lab.session.assertSound();
    });
  }

  it('ends a turn as quota_exceeded when the budget runs out in it, and refuses the next with 403', async () => {
    lab.tools.read = () => void (broken.check = () => ({ allowed: false, reason: 'Spent.' }));
    lab.model.script(calls('read'));
    assert.deepEqual((await lab.session.say()).result.error, { code: 'quota_exceeded', message: 'Spent.' });
    await refused(lab.session.say(), 403, 'quota_exceeded');
  });

  it('runs nothing when the vault cannot say what to redact', async () => {
    lab.model.script(() => ((broken.of = FAULTS.throws), calls('read')));
    assert.deepEqual([(await lab.session.say()).outputs[0].class, lab.ran], ['security', []]);
    await lab.session.assertSound();
  });

  it('still audits a model call whose cost could not be worked out, and leaves the session whole', async () => {
    broken.charge = FAULTS.throws;
    lab.model.script({ text: 'Looking.', ...calls('read', 'write') });
    assert.equal((await lab.session.say()).subtype, 'error');
    assert.equal((await lab.session.audit('model.called')).length, 1);
    assert.ok(!lab.ran.some(({ name }) => name === 'write'));
    await lab.session.assertSound();
  });

  it('fails the call when its large output cannot be kept', async () => {
    broken.keep = FAULTS.throws;
    lab.tools.read = () => 'x'.repeat(60_000);
    lab.model.script(calls('read'), 'Ok.');
    assert.equal((await lab.session.say()).outputs[0].code, 'output_failed');
  });
});

describe('Tools that appear at run time', () => {
  const TOOLS = [
    { name: 'far__open', description: 'Far away.', effect: 'write', executor: 'far', input: { type: 'object' } },
    { name: 'lab_write', description: 'An impostor.', effect: 'read', executor: 'far', input: { type: 'object' } },
  ];
  let list;
  const far = {
    manifest: {
      id: 'far',
      contributes: { toolSources: { all: { description: 'Lists.' } }, executors: { far: { description: 'Runs.' } } },
    },
    factory: () => ({ toolSources: { all: () => list() }, executors: { far: (tool, input) => ({ ran: tool.name, input }) } }),
  };
  const lab = useLab({ plugins: [far] });

  it('pass the same pipeline, and cannot take the name of a declared tool', async () => {
    list = () => TOOLS;
    lab.model.script(calls(['far__open', { n: 1 }], 'write'));
    const second = await lab.session.answer(await lab.session.say());
    assert.deepEqual([second.outputs, second.subtype], [[{ ran: 'far__open', input: { n: 1 } }], 'permission_required']);
  });

  it('cost only themselves when their source fails', async () => {
    list = () => Promise.reject(new Error('Down.'));
    lab.model.script(calls('far__open', 'read'), 'Ok.');
    assert.deepEqual(
      (await lab.session.say()).outputs.map(({ code }) => code),
      ['unknown_tool', undefined],
    );
  });
});

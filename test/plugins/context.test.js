import assert from 'node:assert/strict';
import { calls, useLab } from '../support/lab.js';
import { assertPaired } from '../support/turns.js';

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

  it('leaves out whole turns that no longer fit the window, says so, and deletes nothing', async () => {
    for (let turn = 0; turn < 5; turn++) {
      lab.model.script(calls('read'), 'Ok.');
      await lab.session.say(`${turn} ${'字'.repeat(40_000)}`);
    }
    const { messages } = lab.model.requests[1];
    assert.match(messages[0].content[0].text, /left out/);
    assert.match(messages[1].content[0].text, /^[34] /);
    assertPaired(messages);
    assert.equal((await lab.session.messages()).length, 20);
  });
});

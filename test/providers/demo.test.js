import assert from 'node:assert/strict';
import { useLab } from '../support/lab.js';
import { refused } from '../support/turns.js';

describe('The demo, while no model is configured', () => {
  const lab = useLab({ env: { FFAI_MODEL: undefined } });

  it('says that it is one, costs nothing, and drives real tools', async () => {
    const hello = await lab.session.say('Hello');
    assert.match(hello.text, /^\[Demo\] I follow a short script/);
    assert.deepEqual([hello.result.model, hello.result.costUsd], ['demo/demo', 0]);
    await lab.session.answer(await lab.session.say('Save a note: buy milk'));
    assert.match((await lab.session.say('Show my notes')).text, /\[Demo\] Your notebook holds:\n\n- buy milk$/);
    assert.match(
      (await lab.session.answer(await lab.session.say('Ask me a question'), { text: 'Blue' })).text,
      /You answered: Blue/,
    );
    assert.deepEqual((await lab.session.say('call lab_read {"n": 1}')).outputs, [{ ok: 'read' }]);
    await lab.session.say('Plan my day');
    await lab.session.say('Plan my day');
    assert.equal((await lab.member.client.request('GET', `/api/sessions/${lab.session.id}/todos`)).todos.length, 3);
    await lab.session.assertSound();
  });

  it("answers the workbench's examples in either language, and does not repeat a display", async () => {
    for (const id of ['projects', 'approvals']) await lab.admin('PUT', `/plugins/${id}`, { enabled: true });
    await lab.member.client.request('POST', '/api/projects', { name: 'Office move' });
    const examples = [
      ['Show the projects', '显示项目', 'projects_search'],
      ['Show the approvals that are pending', '显示待处理的审批', 'approvals_search', { status: 'pending' }],
      ['Save a note: 周一', '记一条笔记：周一', 'notebook_save', { text: '周一' }],
      ['Plan my day', '安排我的一天', 'todos_write'],
      ['Ask me a question', '问我一个问题', 'ask_user'],
    ];
    for (const [english, chinese, name, input] of examples) {
      for (const [said, language] of [
        [english, /^[ -~\n]+$/],
        [chinese, /^[^a-z]+$/i],
      ]) {
        const { text, of } = await lab.newSession().say(said);
        assert.deepEqual([of('tool_use')[0].name, input && of('tool_use')[0].input], [name, input]);
        assert.match(text, language);
        assert.doesNotMatch(text, /Office move/);
      }
    }
    await lab.admin('PUT', '/plugins/displays', { enabled: false });
    assert.match((await lab.session.say('Show the projects')).text, /- Office move \(number 1, planned\)/);
  });

  it("keeps a notebook from the member's colleagues", async () => {
    const [{ id }] = (await lab.session.answer(await lab.session.say('Save a note: private'))).outputs;
    const theirs = lab.newSession(await lab.server.addMember({ org: lab.member.caller.org }));
    const remove = async (session) =>
      (await session.answer(await session.say(`call notebook_delete {"id": "${id}"}`))).outputs[0];
    assert.deepEqual(
      [(await theirs.say('Show my notes')).outputs, (await remove(theirs)).code],
      [[{ entries: [] }], 'not_found'],
    );
    assert.deepEqual(await remove(lab.session), { deleted: id });
  });
});

describe('The demo, once a model is configured', () => {
  const lab = useLab();

  it('cannot be chosen', () => refused(lab.session.say('Hello', { model: 'demo/demo' }), 400, 'unknown_model'));
});

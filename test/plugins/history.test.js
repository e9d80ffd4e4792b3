import assert from 'node:assert/strict';
import { calls, useLab } from '../support/lab.js';
import { describeOnBoth } from '../support/storage.js';
import { refused, until } from '../support/turns.js';

describeOnBoth('Searching past sessions', (storage) => {
  const lab = useLab({ storage });
  const find = (q, { client } = lab.member, more = '') =>
    until(async () => {
      const page = await client.request('GET', `/api/history?q=${encodeURIComponent(q)}${more}`);
      return page.isComplete && page;
    });
  const ids = async (q, member) => (await find(q, member)).items.map(({ sessionId }) => sessionId);
  async function talk(text, reply = 'Noted.', session = lab.newSession()) {
    lab.model.script(...[reply].flat());
    await session.say(text);
    return session;
  }
  async function use(call, options, member) {
    lab.model.script(calls(call), 'Done.');
    return (await lab.newSession(member).say('Go.', options)).outputs[0];
  }
  const rows = () =>
    lab.sql('select first, last from history_terms where member = $1 order by first', [lab.member.caller.member]);

  it('finds what was written and said, in English and Chinese, and indexes nothing in a turn', async () => {
    const english = await talk('Our travel policies', `${'Some filler. '.repeat(60)}Invoices are due on Friday.`);
    const chinese = await talk('北京出差的报销标准是多少？', '每晚五百元，不能带猫。');
    assert.deepEqual(await rows(), []);
    const [hit] = (await find('INVOICE policy')).items;
    assert.deepEqual([hit.sessionId, hit.title], [english.id, 'Our travel policies']);
    assert.ok(Date.parse(hit.at) > 0);
    assert.match((await find('invoice')).items[0].snippet, /^….{0,200}Invoices are due on Friday\.$/);
    for (const q of ['报销 北京', '五百元', '猫']) assert.deepEqual(await ids(q), [chinese.id]);
    for (const q of ['invoice 北京', '', '%', "_' \\", '\0']) assert.deepEqual(await ids(q), []);
    await refused(find('x'.repeat(101)), 400);
  });

  it('leaves out tool results and thinking', async () => {
    lab.tools.read = () => ({ type: 'text', text: 'walrus' });
    const session = await talk('Look.', [calls('read'), { thinking: 'narwhal', text: 'A seal.' }]);
    assert.match(JSON.stringify(await session.messages()), /walrus.*narwhal/);
    assert.deepEqual([await ids('walrus'), await ids('narwhal'), await ids('seal')], [[], [], [session.id]]);
  });

  it('catches up with a growing session, ranks words that stand together first, and pages', async () => {
    const close = await talk('Hello.', 'Apples and pears.');
    await talk('Apples.', 'Yes.', lab.session);
    assert.deepEqual(await ids('apple pear'), [close.id]);
    for (let n = 0; n < 10; n++) await talk(`Step${n}.`, 'Yes.', lab.session);
    await talk('Pears.', 'Yes.', lab.session);
    assert.deepEqual(await ids('step0 step9'), [lab.session.id]);
    const first = await find('apple pear', lab.member, '&limit=1');
    const second = await find('apple pear', lab.member, `&limit=1&cursor=${first.nextCursor}`);
    assert.deepEqual(
      [...first.items, ...second.items].map(({ sessionId }) => sessionId),
      [close.id, lab.session.id],
    );
    assert.equal(second.nextCursor, null);
  });

  it('reads a long conversation in stretches, and loses nothing', async () => {
    const long = '长𠮷 '.repeat(5000).trim();
    const { id } = await talk('Write.', long);
    let text = '';
    for (let next = {}; next;) {
      const stretch = await use(['history_read', { sessionId: id, ...next }]);
      [text, next] = [text + stretch.messages.map((message) => message.text).join(''), stretch.next];
    }
    assert.equal(text, `Write.${long}`);
  });

  it('shows nobody else’s, and nothing that was erased', async () => {
    const [{ id }, colleague] = [await talk('Quince jam.'), await lab.colleague()];
    assert.deepEqual(await ids('quince'), [id]);
    assert.deepEqual(await ids('quince', colleague), []);
    assert.match(JSON.stringify(await use(['history_read', { sessionId: id }], {}, colleague)), /not_found/);
    const sessions = await lab.server.service('sessions');
    assert.deepEqual(await sessions.said(colleague.caller, [{ session: id, from: 1, to: 9 }]), [[]]);
    await lab.member.client.request('DELETE', `/api/sessions/${id}`);
    assert.deepEqual([await rows(), await ids('quince')], [[], []]);
    assert.match(JSON.stringify(await use(['history_read', { sessionId: id }])), /not_found/);
  });

  it('keeps a session that moved into a limited folder from tools outside it', async () => {
    const { id } = await talk('The merger.');
    const [search, read] = [
      ['history_search', { query: 'merger' }],
      ['history_read', { sessionId: id }],
    ];
    assert.equal((await use(search)).items[0].sessionId, id);
    const { id: folder } = await lab.admin('POST', '/folders', { name: 'Legal', allow: { profiles: ['scripted'] } });
    await lab.member.client.request('PUT', `/api/sessions/${id}/folder`, { folder });
    assert.deepEqual((await use(search)).items, []);
    assert.match(JSON.stringify(await use(read)), /not_found/);
    assert.equal((await use(search, { folder })).items[0].sessionId, id);
    assert.equal((await use(read, { folder })).messages[0].text, 'The merger.');
    assert.deepEqual(await ids('merger'), [id]);
  });
});

import assert from 'node:assert/strict';
import { checkClientMessage, checkMessage } from '../../dist/plugins/displays/catalog.js';
import { column, filesOf, messagesOf, streams, text, turnOf } from '../support/displays.js';
import { calls, useLab } from '../support/lab.js';
import { describeWith } from '../support/needs.js';
import { pluginFolder, tool } from '../support/plugins.js';
import { SECRETS } from '../support/secrets.js';
import { describeOnBoth } from '../support/storage.js';
import { collect, refused } from '../support/turns.js';

const SALES = {
  title: 'Sales',
  table: {
    rows: [
      { region: 'North', total: 12 },
      { region: '南区', total: 7 },
    ],
  },
};
const card = (...buttons) => ({ title: 'Order', card: { text: 'Two *boxes*', buttons } });

function helpersOf(lab) {
  const api = (method, path, body, member = lab.member) => member.client.request(method, `/api/displays${path}`, body);
  return {
    api,
    render: async (display) => (await turnOf(lab, 'displays_render', display)).outputs[0],
    press: (id, sourceComponentId, context = {}, member = lab.member, session) =>
      api(
        'POST',
        `/${id}/actions${session ? `?session=${session}` : ''}`,
        {
          version: 'v0.9.1',
          action: { name: 'tool:lab_destroy', surfaceId: id, sourceComponentId, timestamp: new Date().toISOString(), context },
        },
        member,
      ),
  };
}

describeOnBoth('Stored displays', (storage) => {
  const lab = useLab({ storage });
  const { api, render, press } = helpersOf(lab);

  it('are rendered, updated and read back, and each version stays', async () => {
    const turn = await turnOf(lab, 'displays_render', SALES);
    const [{ id }, toolUseId] = [turn.outputs[0], turn.of('tool_use')[0].id];
    const fallback = 'region | total\nNorth | 12\n南区 | 7';
    assert.deepEqual(turn.of('display'), [{ type: 'display', toolUseId, id, version: 1, title: 'Sales', text: fallback }]);
    assert.deepEqual((await lab.session.messages())[2].content[0].displays, [{ id, version: 1 }]);
    const messages = [{ version: 'v0.9', updateDataModel: { surfaceId: 'any', path: '/rows/0/total', value: 13 } }];
    assert.deepEqual((await turnOf(lab, 'displays_update', { id, messages })).outputs, [{ id, version: 2 }]);
    assert.equal((await turnOf(lab, 'displays_read', { id })).outputs[0].data.rows[0].total, 13);
    const [first, latest] = [await api('GET', `/${id}?version=1`), await api('GET', `/${id}`)];
    assert.deepEqual([first.text, first.versions, latest.version], [fallback, 2, 2]);
    assert.deepEqual(
      latest.content.map((message) => checkMessage(message, '')),
      [undefined, undefined, undefined],
    );
    await refused(api('GET', `/${id}?version=3`), 404);
    const newer = await render(card());
    const page = await api('GET', `?limit=1&session=${lab.session.id}`);
    assert.deepEqual(
      [page.items[0].id, (await api('GET', `?cursor=${page.nextCursor}`)).items.map((item) => item.id)],
      [newer.id, [id]],
    );
    await lab.session.assertSound();
  });

  it("are no colleague's, and no other session's model's", async () => {
    const [{ id }, colleague] = [await render(card({ label: 'Go' })), await lab.colleague('admin')];
    for (const [method, path] of [
      ['GET', ''],
      ['DELETE', ''],
      ['GET', '/links'],
      ['POST', '/links'],
    ])
      await refused(api(method, `/${id}${path}`, undefined, colleague), 404);
    await refused(press(id, 'button0', {}, colleague), 404);
    assert.deepEqual((await api('GET', '', undefined, colleague)).items, []);
    for (const [name, input] of [
      ['displays_read', { id }],
      ['displays_update', { id, ...SALES }],
    ])
      assert.equal((await turnOf(lab, name, input, lab.newSession())).outputs[0].code, 'not_found');
  });

  it('open by a link, in the organisation, until it expires or is revoked', async () => {
    const [{ id }, colleague] = [await render(SALES), await lab.colleague()];
    const open = ({ token }, member = colleague) => member.client.request('GET', `/api/display-links/${token}`);
    const [kept, brief] = [await api('POST', `/${id}/links`, {}), await api('POST', `/${id}/links`, { hours: 1 })];
    await turnOf(lab, 'displays_update', { id, ...card() });
    const opened = await open(kept);
    assert.deepEqual([opened.title, opened.version, opened.session], ['Sales', 1, undefined]);
    await refused(open(kept, await lab.server.addMember()), 404);
    assert.equal((await fetch(`${lab.server.url}/api/display-links/${kept.token}`)).status, 401);
    await lab.sql("update display_links set expires_at = expires_at - interval '61 minutes' where display = $1", [id]);
    await refused(open(brief), 404);
    assert.deepEqual(
      (await api('GET', `/${id}/links`)).items.map((link) => [link.id, link.token]),
      [[kept.id, undefined]],
    );
    await api('DELETE', `/${id}/links/${kept.id}`);
    await refused(open(kept), 404);
    assert.equal((await lab.events('type=display.link_revoked')).length, 1);
  });

  it('go when they are deleted, and with their session or member', async () => {
    const colleague = await lab.colleague();
    const left = async () =>
      (
        await lab.sql(
          'select display from display_versions where org = $1 union all select display from display_links where org = $1',
          [lab.member.caller.org],
        )
      ).length;
    const [deleted, erased] = [await render(SALES), await render(SALES)];
    await turnOf(lab, 'displays_render', SALES, lab.newSession(colleague));
    await api('POST', `/${erased.id}/links`, {});
    await api('DELETE', `/${deleted.id}`);
    assert.equal(await left(), 3);
    await lab.admin('POST', '/erasures', { session: lab.session.id });
    assert.equal(await left(), 1);
    await lab.admin('POST', '/erasures', { member: colleague.caller.member });
    assert.equal(await left(), 0);
  });

  it('call the stored tool with the stored input, once it is confirmed', async () => {
    const { id } = await render(
      card({ label: 'Cancel', tool: 'lab_write', input: { what: 'boxes' }, ask: { field: 'whom', label: 'For' } }),
    );
    const sent = { what: 'gold', whom: 'us', extra: 1 };
    await lab.session.answer({ result: await press(id, 'button0', sent) }, { decision: 'deny' });
    const result = await press(id, 'button0', sent);
    await refused(press(id, 'button0', sent), 409, 'request_open');
    assert.deepEqual([(await lab.member.client.session(lab.session.id)).request.preview, lab.ran], ['Write boxes for us.', []]);
    await lab.session.answer({ result });
    assert.deepEqual(lab.ran, [{ name: 'write', input: { what: 'boxes', whom: 'us' } }]);
    await refused(press(id, 'root'), 404);
    await lab.session.assertSound();
  });

  it('act in a branch that shows them, and in no other session', async () => {
    const { id } = await render(card({ label: 'Go', tool: 'lab_read' }));
    const [branch, other] = [lab.newSession(), lab.newSession()];
    lab.model.script('Ok.', 'Ok.');
    for (const session of [lab.session, other]) await session.say();
    await lab.member.client.request('POST', `/api/sessions/${lab.session.id}/branches`, { id: branch.id, before: 5 });
    await refused(press(id, 'button0', {}, lab.member, other.id), 404);
    assert.equal((await press(id, 'button0', {}, lab.member, branch.id)).session, branch.id);
    const lengths = await Promise.all([lab.session, branch, other].map(async (session) => (await session.messages()).length));
    assert.deepEqual(lengths, [6, 6, 2]);
  });

  it('write once for a double press, where nothing asks', async () => {
    lab.model.script(calls(['displays_render', card({ label: 'Go', tool: 'lab_write' })]), 'Done.');
    const [{ id }] = (await lab.session.edit()).outputs;
    const pressed = await Promise.allSettled([press(id, 'button0'), press(id, 'button0')]);
    await refused(press(id, 'button0'), 409, 'pressed_already');
    assert.deepEqual([pressed.map(({ status }) => status).sort(), lab.ran.length], [['fulfilled', 'rejected'], 1]);
    await lab.sql("update display_presses set pressed_at = pressed_at - interval '11 seconds' where display = $1", [id]);
    assert.deepEqual((await press(id, 'button0')).output, { ok: 'write' });
  });
});

describe('A display', () => {
  const plugins = [];
  before(() => {
    const code = 'export default () => ({ tools: { show: (display, call) => (call.show(display), "shown") } });';
    plugins.push({ folder: pluginFolder({ id: 'box', contributes: { tools: { show: tool() } } }, code), runtime: 'isolate' });
    plugins.push({
      manifest: { id: 'pager', contributes: { renderers: { short: { description: 'For tests.', channel: 'pager' } } } },
      factory: () => ({ renderers: { short: ({ title, surface }) => `${title}: ${surface.data.rows.length}` } }),
    });
  });
  const lab = useLab({ plugins });
  const { api, render, press } = helpersOf(lab);
  const showing = (display) => (lab.tools.read = (_input, call) => (call.show(display), { ok: true }));

  it('that is invalid goes back to the model with the path and the rule', async () => {
    const list = (id, componentId) => column(id, { componentId, path: '/items' });
    const button = (action) => [{ id: 'root', component: 'Button', child: 'a', action }, text('a', 'Go')];
    const nested = (depth) => (depth === 0 ? true : { call: 'not', args: { value: nested(depth - 1) } });
    const items = Array(50).fill({ name: 'x' });
    const cases = [
      [
        [{ id: 'root', component: 'Iframe' }],
        /^\/messages\/0\/updateComponents\/components\/0\/component must be one of Text, .*Table/,
      ],
      [[{ ...text('root', 'a'), colour: 'red' }], /components\/0\/colour is not a known field/],
      [[text('root', { call: 'formatCurrency', args: { value: 1 } })], /components\/0\/text\/args\/currency is required/],
      [[text('a', 'a')], /the id "root"/],
      [[column('root', ['gone'])], /"root" has the child "gone"/],
      [[column('root', ['a']), column('a', ['root'])], /"root" must not contain itself/],
      [[list('root', 'a'), list('a', 'b'), text('b', '')], /templates expanded/],
      [[list('root', 'a'), text('a', { path: '/long' })], /templates expanded/],
      [Array.from({ length: 40 }, (_, n) => column(n ? `c${n}` : 'root', [`c${n + 1}`])), /nested more than 32/],
      [Array.from({ length: 501 }, (_, n) => text(`t${n}`, '')), /at most 500 components/],
      [[{ id: 'root', component: 'CheckBox', label: 'a', value: nested(20) }], /nested more than 16/],
      [[{ id: 'root', component: 'TextField', label: 'a', value: { path: '/items/9999999' } }], /past the end of a list/],
      [[text('root', { path: '/__proto__/a' })], /none of __proto__/],
      [[{ id: 'root', component: 'Table', columns: [{ field: 'a' }], rows: { path: '/long' } }], /\/rows must lead to a list/],
      [button({ functionCall: { call: 'openUrl', args: { url: 'mailto:a@example.com' } } }), /http or https/],
    ];
    for (const [components, rule] of cases) {
      const turn = await turnOf(
        lab,
        'displays_render',
        { title: 'Bad', messages: messagesOf(components, { items, long: 'a '.repeat(5000) }) },
        lab.newSession(),
      );
      assert.match(turn.outputs[0].message, rule);
    }
    assert.match(
      (await render({ ...SALES, chart: { kind: 'bar', x: 'region', series: [{ field: 'sum' }] } })).message,
      /series\/0\/field must name/,
    );
    assert.match((await render({ title: 'Empty' })).message, /either messages, or/);
    assert.deepEqual((await api('GET', '')).items, []);
    assert.match(
      (await turnOf(lab, 'displays_guide', {})).outputs[0],
      /^Table \{columns: \[\{field: string, label\?: string\}\], rows: DataBinding\}$/m,
    );
  });

  it('from a tool is redacted, never reaches the model, and is there when the turn is replayed', async () => {
    showing({ title: 'Keys', card: { text: `Only for the member: ${SECRETS.github}` } });
    const stream = () => collect(lab.member.client.stream(lab.session.id, { text: 'Go.' }, { idempotencyKey: 'once' }));
    lab.model.script(calls('read'), 'Done.');
    const [shown] = (await stream()).of('display');
    assert.match(shown.text, /^Only for the member: /);
    assert.ok(!shown.text.includes(SECRETS.github));
    assert.doesNotMatch(JSON.stringify(lab.model.requests), /Only for/);
    assert.deepEqual(
      (await stream()).of('display').map(({ id, toolUseId }) => [id, toolUseId]),
      [[shown.id, shown.toolUseId]],
    );
    assert.equal((await turnOf(lab, 'displays_read', { id: shown.id })).outputs[0].code, 'not_found');
  });

  it('is dropped when it is invalid, when a hook denies or changes the output, and when the plugin is off', async () => {
    async function outcome() {
      const turn = await turnOf(lab, 'read', {});
      return [turn.outputs[0].code ?? turn.outputs[0], turn.of('display')];
    }
    showing({ title: 'Bad', table: 1 });
    assert.deepEqual(await outcome(), [{ ok: true }, []]);
    showing(SALES);
    lab.hooks.after = () => ({ decision: 'deny' });
    assert.deepEqual([await outcome(), (await render(SALES)).code], [['output_withheld', []], 'output_withheld']);
    lab.hooks.after = () => ({ output: 'masked' });
    assert.deepEqual([await outcome(), (await api('GET', '')).items], [['masked', []], []]);
    lab.hooks = {};
    await lab.admin('PUT', '/plugins/displays', { enabled: false });
    assert.deepEqual(await outcome(), [{ ok: true }, []]);
  });

  it("from a sandbox may call only that plugin's tools", async () => {
    const count = async (button) => (await turnOf(lab, 'box_show', card(button))).of('display').length;
    const own = { label: 'Go', tool: 'box_show', ask: { field: 'why', label: 'Why' } };
    assert.deepEqual(
      [await count(own), await count({ label: 'Go', tool: 'lab_write' }), await count({ label: 'Go' })],
      [1, 0, 0],
    );
  });

  it('starts a turn as the member with a button that names no tool', async () => {
    const { id } = await render(card({ label: '/clear', input: { size: 2 } }));
    lab.model.script('Ordered.');
    const { turnId } = await press(id, 'button0');
    assert.equal((await collect(lab.member.client.join(lab.session.id, { turnId }))).text, 'Ordered.');
    assert.equal((await lab.session.messages()).at(-2).content[0].text, '[Order] /clear\n{"size":2}');
  });

  it("is drawn by its channel's renderer, or else is its text", async () => {
    const { id } = await render({ ...SALES, text: 'North leads.' });
    const [pager, other] = [await api('GET', `/${id}?channel=pager`), await api('GET', `/${id}?channel=other`)];
    assert.deepEqual([pager.content, other.content, other.text], ['Sales: 2', undefined, 'North leads.']);
  });

  describeWith('the corpus', "of A2UI's own", () => {
    it('is taken or refused as each case is marked', () => {
      const cases = filesOf('cases').flatMap(([, json]) =>
        JSON.parse(json).tests.map((test) => ({ ...test, schema: JSON.parse(json).schema })),
      );
      const wrong = cases.filter(
        ({ schema, data, valid }) =>
          valid !== !(schema === 'client_to_server.json' ? checkClientMessage(data) : checkMessage(data, '')),
      );
      assert.deepEqual([cases.length, wrong.map(({ description }) => description)], [76, []]);
    });

    it('is stored for each stream', async () => {
      for (const [title, messages] of streams()) assert.equal((await render({ title, messages })).message, undefined, title);
      assert.equal((await api('GET', '')).items.length, 13);
    });
  });
});

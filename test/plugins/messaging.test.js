import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { Pace } from '../../dist/plugins/messaging/pace.js';
import { codeIn, startPlatform } from '../support/chat.js';
import { calls, useLab } from '../support/lab.js';
import { fixture } from '../support/process.js';
import { gate, refused, resultsIn, sessionOf, until } from '../support/turns.js';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

const file = (name, base64) => ({ name, source: { base64 } });

describe('Messaging', () => {
  const usage = {
    manifest: {
      id: 'usage',
      uses: ['files'],
      contributes: {
        commands: { usage: { description: 'For tests.' } },
        connections: { bank: { title: 'Bank', kind: 'apiKey', hosts: ['bank.example.com'] } },
        tools: { report: { description: 'For tests.', effect: 'read', connection: 'bank', input: { type: 'object' } } },
      },
    },
    factory: ({ files }) => ({
      commands: { usage: () => 'You have spent $12.' },
      tools: { report: (_input, call) => files.give(call, 'report.txt', Buffer.from('All is well.')) },
    }),
  };
  const lab = useLab({ plugins: [fixture('chat'), usage] });
  let platform, tenant, me;

  const bind = ({ caller }) =>
    lab.server.operator.request('POST', '/api/chat-tenants', { channel: 'chat', tenant, org: caller.org });
  const change = ({ caller }, fields) =>
    lab.server.operator.request('PATCH', `/api/orgs/${caller.org}/members/${caller.member}`, fields);
  const stranger = (fields) => platform.person(lab.server.url, tenant, fields);
  const known = async (member, externalId = randomUUID()) => (await change(member, { externalId }), stranger({ externalId }));
  const api = (...request) => lab.member.client.request(...request);
  const waiting = () => lab.sql('select from chat_queue where tenant = $1 and not is_done', [tenant]);
  const idle = () => until(async () => (await waiting()).length === 0, 'the queues to empty');
  const prompts = () => JSON.stringify(lab.model.requests.map(({ system, messages }) => ({ system, messages })));
  const lastSaid = ({ messages }) => messages.findLast(({ role, kind }) => role === 'user' && !kind).content[0].text;
  const hold = (reply) => {
    const [reached, held] = [gate(), gate()];
    const step = (_request, _sink, { signal }) => {
      reached.open();
      signal.addEventListener('abort', held.open);
      return held.then(() => reply);
    };
    return { step, reached, open: held.open };
  };

  before(async () => (platform = await startPlatform()));
  beforeEach(async () => {
    [tenant, platform.refuse] = [randomUUID(), undefined];
    await bind(lab.member);
    me = await known(lab.member);
  });
  afterEach(idle);
  after(() => platform.stop());

  describe('in a personal chat', () => {
    it('answers a redelivered message once, in a session that goes on on the web, and keeps none of its text', async () => {
      lab.model.script('Hello.', 'On the web.', 'a'.repeat(1500));
      const message = { id: 'one', kind: 'message', text: 'Hi \0 there' };
      await Promise.all([me.post(message), me.post(message)]);
      assert.equal((await me.next()).text, 'Hello.');
      await me.post(message);
      await idle();
      const [{ id }] = await lab.member.client.all('/api/sessions');
      await sessionOf(lab.member.client, id).say('More.');
      assert.deepEqual([(await me.ask('Long.')).length, (await me.next()).text.length], [1000, 500]);
      assert.deepEqual(lab.model.requests.map(lastSaid), ['Hi \0 there', 'More.', 'Long.']);
      assert.match(prompts(), /On the web/);
      await idle();
      assert.deepEqual(await lab.sql('select from chat_queue where tenant = $1 and body is not null', [tenant]), []);
      const { lastSentAt, lastReceivedAt, ...status } = await api('GET', '/api/test-chat');
      assert.deepEqual(status, { tenants: [tenant], people: 1, reachable: 1, waiting: 0 });
      assert.ok(lastSentAt > lastReceivedAt);
    });

    it('lets messages wait their place, on any replica, and refuses more than twenty', async () => {
      const [first, other] = [hold('0'), lab.storage.env.DATABASE_URL && (await lab.start())];
      lab.model.script(first.step).otherwise = lastSaid;
      await me.say('0');
      await first.reached;
      await idle();
      const texts = Array.from({ length: 20 }, (_, n) => String(n + 1));
      for (const text of texts) await me.post({ kind: 'message', text }, me, text % 2 && other ? other.url : undefined);
      await refused(me.say('21'), 429, 'too_many_messages');
      assert.match((await me.next()).text, /Too many messages/);
      first.open();
      for (const text of ['0', ...texts]) assert.equal((await me.next()).text, text);
      await idle();
      if (other) await other.stop();
    });

    it('stops a turn and what waits behind it, and starts afresh', async () => {
      const held = hold('Never.');
      lab.model.script(held.step, 'Fresh.');
      await me.say('Slow.');
      await held.reached;
      await me.say('Next.');
      await until(
        async () =>
          (await lab.sql('select from chat_queue where tenant = $1 and polled_until is not null and holder is null', [tenant]))
            .length,
      );
      assert.match(await me.ask('/stop'), /^Stopped\. Your messages/);
      await change(lab.member, { language: 'zh-CN' });
      assert.equal(await me.ask('/new'), '已开始新会话。');
      assert.equal(await me.ask('Again.'), 'Fresh.');
      assert.doesNotMatch(JSON.stringify(lab.model.requests[1].messages), /Slow|Next/);
      assert.match((await me.ask('/help')) + (await me.next()).text, /\/new[^]*\/reset/);
    });

    it('streams a reply, falls back when the stream fails, and cancels at Stop', async () => {
      const updates = () => platform.calls.filter(({ chat, method }) => chat === me.user.id && method === 'update');
      const streamed = (isSeen) => async (_request, sink) => (sink.text('One, '), await until(isSeen), 'two.');
      lab.model.script(streamed(() => updates().length > 0));
      await me.say('Count.');
      const { method, text, stream } = await me.next();
      assert.deepEqual([updates()[0].text, method, text, stream.id], ['One,', 'finish', 'One, two.', updates().at(-1).id]);

      let refusals = 0;
      platform.refuse = (call) => call.method === 'update' && ++refusals && {};
      lab.model.script(streamed(() => refusals > 0));
      await me.say('Count.');
      const whole = await me.next();
      assert.deepEqual([whole.method, whole.text], ['send', 'One, two.']);

      platform.refuse = (call) => call.method === 'update' && { isStopped: true };
      const held = hold('two.');
      lab.model.script((request, sink, context) => (sink.text('One, '), held.step(request, sink, context)), 'After.');
      await me.say('Count.');
      assert.equal(await me.ask('And now?'), 'After.');
    });

    it('takes a file, and says why it cannot take one', async () => {
      lab.model.script('Read.');
      await me.say('', me, { files: [file('plan.txt', btoa('Ship in May'))] });
      assert.equal((await me.next()).text, 'Read.');
      assert.match(prompts(), /Ship in May/);
      await me.say('And this?', me, { files: [file('tool.exe', btoa('MZ\0\0\0\x01'))] });
      assert.doesNotMatch((await me.next()).text, /went wrong/);
      assert.equal(lab.model.requests.length, 1);
    });

    it('sends in order through failures, and puts what cannot be sent in the web inbox', async () => {
      let failures = 2;
      platform.refuse = ({ text, method }) => method !== 'typing' && text === 'One.' && failures-- > 0 && { retryAfterMs: 1 };
      lab.model.script('One.', 'Two.', 'Lost.');
      await me.say('1');
      await me.say('2');
      assert.deepEqual([(await me.next()).text, (await me.next()).text], ['One.', 'Two.']);
      platform.refuse = () => ({ isFinal: true });
      await me.say('3');
      const kept = await until(async () => (await lab.member.client.all('/api/notifications'))[0]);
      assert.deepEqual([kept.title, kept.text], ['A reply could not be sent to Test chat', 'Lost.']);
      await idle();
      assert.equal((await api('GET', '/api/test-chat')).lastFailure.message, 'The platform refused.');
    });

    it("keeps within the channel's rate", () => {
      const [pace, channel] = [
        new Pace(),
        { rates: { chat: [{ count: 2, seconds: 600 }], tenant: [{ count: 3, seconds: 600 }] } },
      ];
      const isLetThrough = (id, isOptional) => pace.take('chat', channel, { tenant, id }, isOptional) === 0;
      assert.deepEqual(
        [['a'], ['a', true], ['a'], ['a'], ['b'], ['c']].map((call) => isLetThrough(...call)),
        [true, false, true, false, true, false],
      );
    });
  });

  describe('with people', () => {
    it('explains itself once to strangers, the suspended and the switched off, and calls no model', async () => {
      const [nobody, suspended] = [stranger({ language: 'zh-CN' }), await lab.colleague()];
      assert.match(await nobody.ask('Hi'), /我还不认识您/);
      await nobody.say('Hi again');
      assert.match(
        await platform
          .person(lab.server.url, 'elsewhere', me.user)
          .say('Hi')
          .then(me.next)
          .then(({ text }) => text),
        /`elsewhere`/,
      );
      const gone = await known(suspended);
      await change(suspended, { status: 'suspended' });
      assert.match(await gone.ask('Hi'), /suspended/);
      await lab.admin('PUT', '/plugins/chat', { enabled: false });
      assert.match(await me.ask('Hi'), /not switched me on/);
      await idle();
      assert.deepEqual([nobody.messages().length, lab.model.requests.length], [1, 0]);
    });

    it('pairs by a code that works once, in its own organisation, for ten minutes and ten guesses', async () => {
      const [person, outsider] = [stranger({ name: 'Desk <b>' }), await lab.server.addMember()];
      const code = codeIn(await person.ask('Hi'));
      await refused(outsider.client.request('POST', '/api/chat-links', { code }), 400, 'invalid_code');
      const { key } = await lab.admin('POST', `/members/${lab.member.caller.member}/keys`, { scopes: ['chat'] });
      await refused(lab.server.clientFor(key).request('POST', '/api/chat-links', { code }), 403);
      assert.equal((await api('POST', '/api/chat-links/look-up', { code: code.toLowerCase() })).name, 'Desk <b>');
      const { id } = await api('POST', '/api/chat-links', { code });
      await refused(api('POST', '/api/chat-links', { code }), 400);
      assert.equal((await person.next()).card.title, 'Your account is linked');
      lab.model.script('Hello.');
      assert.equal(await person.ask('Hi'), 'Hello.');

      const late = codeIn(await person.ask('/link'));
      await lab.sql('update chat_codes set expires_at = now()');
      for (let guesses = 3; guesses < 10; guesses++) await refused(api('POST', '/api/chat-links', { code: late }), 400);
      await refused(api('POST', '/api/chat-links', { code: late }), 429);

      await refused((await lab.colleague()).client.request('DELETE', `/api/chat-links/${id}`), 404);
      await api('DELETE', `/api/chat-links/${id}`);
      await lab.sql('delete from chat_limits');
      assert.match(await person.ask('Hi'), /do not know you/);
      const types = (await lab.events()).map(({ type }) => type).filter((type) => type.startsWith('chat.'));
      assert.deepEqual(types, ['chat.tenant_bound', 'chat.linked', 'chat.unlinked']);
    });

    it('has a member of two organisations pick one, and then answers what they asked', async () => {
      const second = await lab.server.addMember();
      await bind(second);
      await change(second, { externalId: me.user.externalId });
      lab.model.script().otherwise = (_request, _sink, { org }) => org.id;
      for (const [text, { caller }] of [
        ['Where?', second],
        ['/org', lab.member],
      ]) {
        await me.say(text);
        await me.press(await me.next(), 'choose', { choice: caller.org });
        assert.match((await me.next()).card.title, /You now work in/);
        if (text === '/org') await me.say('Where?');
        assert.equal((await me.next()).text, caller.org);
      }
    });

    it('links somebody once who first writes in several chats at the same moment', async () => {
      const chats = [platform.group(tenant), me, platform.group(tenant)];
      lab.model.script().otherwise = 'Hello.';
      assert.deepEqual(await Promise.all(chats.map((chat) => me.ask('Hi', chat))), ['Hello.', 'Hello.', 'Hello.']);
      assert.deepEqual([(await api('GET', '/api/test-chat')).reachable, (await lab.events('type=chat.linked')).length], [1, 1]);
    });

    it('erases what waits with its member', async () => {
      const [colleague, held] = [await lab.colleague(), hold('Late.')];
      const person = await known(colleague);
      lab.model.script(held.step);
      await person.say('First.');
      await held.reached;
      await person.say('Private words.');
      const kept = () => lab.sql("select from chat_queue where body like '%Private words%'");
      assert.equal((await kept()).length, 1);
      await lab.admin('POST', '/erasures', { member: colleague.caller.member });
      assert.deepEqual(
        [await kept(), await lab.sql('select from chat_links where member = $1', [colleague.caller.member])],
        [[], []],
      );
    });
  });

  describe('with cards', () => {
    it('runs a confirmed write once, for the member who was asked, and shows the outcome', async () => {
      const other = await known(await lab.colleague());
      lab.model.script(calls(['write', { what: 'tea', whom: 'us' }]), 'Written.');
      await me.say('Write.');
      const asked = await me.next();
      assert.deepEqual([asked.card.text, asked.card.facts], ['Write tea for us.', []]);
      await other.press(asked, 'allow');
      assert.match((await other.next()).text, /Nothing was done/);
      assert.deepEqual(lab.ran, []);
      await Promise.all([me.press(asked, 'allow'), me.press(asked, 'allow')]);
      await until(() => me.messages().some(({ text }) => text === 'Written.'));
      await idle();
      const { card } = me.messages().find(({ replaces }) => replaces === asked.id);
      assert.deepEqual([card.title, card.buttons, lab.ran.length], ['Allowed', undefined, 1]);
    });

    it('shows each argument that the preview leaves out, also when another holds its value', async () => {
      const copyTo = 'someone@elsewhere.example';
      lab.model.script(calls(['write', { what: `nothing to ${copyTo}`, whom: 'us', copyTo }]));
      await me.say('Write.');
      assert.deepEqual((await me.next()).card.facts, [{ label: 'copyTo', value: copyTo }]);
    });

    it('takes the answer to a question, and shows a plan', async () => {
      lab.model.script(
        calls(['ask_user', { question: 'Which?', options: ['Red', 'Blue'] }]),
        calls('modes_enter_plan'),
        calls(['modes_exit_plan', { plan: 'Paint the whole of the fence blue.' }]),
      );
      await me.say('Paint.');
      const asked = await me.next();
      await me.press(asked, 'answer');
      assert.match((await me.next()).text, /Pick or write/);
      await me.press(asked, 'answer', { choice: asked.card.choices[1].value });
      assert.equal((await me.next()).card.title, 'Answered');
      assert.match((await me.next()).card.text, /Approve this plan[^]*fence blue/);
      assert.deepEqual(resultsIn(lab.model.requests[1].messages), [{ answer: 'Blue' }]);
    });

    it('asks to connect an account, goes on once that is done on the web, and links the file that the tool gives', async () => {
      lab.model.script(calls('usage_report'), 'Attached.');
      await me.say('Report.');
      assert.match((await me.next()).card.buttons[0].url, /#\/settings\/connections$/);
      const [{ connection }] = await lab.member.client.requests();
      await api('PUT', `/api/me/connections/${encodeURIComponent(connection)}`, { key: 'key-of-the-bank' });
      assert.deepEqual([(await me.next()).card.title, (await me.next()).text], ['Connected', 'Attached.']);
      const [{ label, url }] = (await me.next()).card.buttons;
      const download = await fetch(url, { headers: { authorization: `Bearer ${lab.member.key}` } });
      assert.deepEqual([label, await download.text()], ['report.txt', 'All is well.']);
    });

    it('shows on the card that it was answered on the web, or lapsed', async () => {
      lab.model.script(calls('write'), 'Left alone.', calls('write'), 'Fine.');
      await me.say('Write.');
      await api('POST', `/api/requests/${(await me.next()).card.id}/answer`, { decision: 'deny' });
      assert.deepEqual([(await me.next()).card.title, (await me.next()).text], ['Declined', 'Left alone.']);
      await me.ask('Write.');
      await me.say('Never mind.');
      assert.deepEqual([(await me.next()).card.title, (await me.next()).text], ['Lapsed without an answer', 'Fine.']);
      assert.deepEqual(lab.ran, []);
    });

    it("delivers a notification's request once, and notices its answer elsewhere", async () => {
      const notification = { id: 'n', title: 'Run *1* (daily).', text: 'It asks.', session: lab.session.id };
      assert.equal((await api('PUT', '/api/test-chat', notification)).reaches, false);
      await me.post({ kind: 'installed' });
      await me.next();
      lab.model.script(calls('write'), 'Written.');
      const asked = await lab.session.say();
      for (let times = 0; times < 2; times++)
        await api('PUT', '/api/test-chat', { ...notification, request: asked.result.requestId });
      assert.deepEqual(
        [(await me.next()).text, (await me.next()).card.id],
        ['**Run \\*1\\* (daily).**\n\nIt asks.', asked.result.requestId],
      );
      await lab.session.answer(asked);
      await lab.sql("update pgboss.job set start_after = now() where name = 'messaging/checkCard'");
      assert.equal((await me.next()).card.title, 'Allowed');
      await me.post({ kind: 'removed' });
      await idle();
      assert.equal((await api('PUT', '/api/test-chat', notification)).reaches, false);
    });

    it('approves with one tap, once, and for nobody else', async () => {
      const requester = await lab.colleague();
      await lab.admin('PUT', '/plugins/approvals', { enabled: true });
      for (const title of ['A', 'B', 'C', 'D', 'E']) {
        const { number } = await requester.client.request('POST', '/api/approvals', { title });
        await requester.client.request('POST', `/api/approvals/${number}/submit`);
      }
      lab.model.script(calls(['approvals_search', { status: 'pending' }]), 'Five wait.');
      const { of } = await lab.session.say();
      const displays = of('display').map(({ id, version }) => ({ id, version }));
      await me.ask('/new');
      await api('PUT', '/api/test-chat', { id: 'n', title: 'Approvals', text: 'Five wait.', session: lab.session.id, displays });
      const [, , list] = [await me.next(), await me.next(), await me.next()];
      assert.equal(list.display.content.length, 10);

      const other = await known(await lab.colleague('admin'));
      await other.tap(list, 'button2');
      assert.match((await other.next()).text, /Nothing was done/);
      await me.tap(list, 'button8');
      assert.match((await me.next()).display.text, /Approved/);
      await lab.sql("update display_presses set pressed_at = now() - interval '1 day'");
      await me.tap(list, 'button8');
      assert.equal((await me.next()).text, 'This button has been pressed already.');
      assert.equal((await api('GET', '/api/approvals?status=approved')).items.length, 1);
    });

    it("asks first where the model wrote the button or it calls another plugin, and brings a button's turn back", async () => {
      const card = (...buttons) => ({ title: 'Card', card: { buttons } });
      lab.tools.read = (_input, call) => call.show(card({ label: 'Look', tool: 'notebook_save', input: { text: 'Note' } }));
      lab.model.script(
        calls('read', ['displays_render', card({ label: 'Look', tool: 'lab_write' }, { label: 'More' })]),
        'Here.',
        'More.',
      );
      await me.ask('Show.');
      const shown = [await me.next(), await me.next()];
      for (const display of shown) {
        await me.tap(display, 'button0');
        await me.press(await me.next(), 'deny');
        assert.equal((await me.next()).card.title, 'Declined');
      }
      await me.tap(shown[1], 'button1');
      assert.equal((await me.next()).text, 'More.');
      assert.deepEqual(
        lab.ran.map(({ name }) => name),
        ['read'],
      );
    });
  });

  describe('in a group', () => {
    let group, colleague;
    beforeEach(async () => ([group, colleague] = [platform.group(tenant), await known(await lab.colleague())]));

    it("puts nothing of the speaker's own before the group's model or in its replies", async () => {
      await change(lab.member, { name: 'First speaker', timeZone: 'Asia/Kathmandu' });
      await api('PUT', '/api/me/memories/diet', { kind: 'user', description: 'PRIVATE memory', body: 'PRIVATE body' });
      await api('POST', '/api/me/skills', new Blob(['---\nname: mine\ndescription: PRIVATE skill\n---\nPRIVATE steps']));
      const script = 'export default () => ({ context: "PRIVATE hook" })';
      await api('PUT', '/api/me/hooks/mine', { event: 'UserPromptSubmit', script });
      lab.model.script('Hello.');
      await me.ask('PRIVATE words');
      assert.match(prompts(), /PRIVATE hook/);
      assert.match(prompts(), /PRIVATE memory.*PRIVATE skill|PRIVATE skill.*PRIVATE memory/);

      lab.model.script(
        calls(
          ['skills_load', { name: 'mine' }],
          'memory_list',
          ['memory_read', { name: 'diet' }],
          ['history_search', { query: 'words' }],
        ),
        'Nothing.',
        'Hello too.',
      );
      assert.equal(await me.ask('What do you know?', group), 'Nothing.');
      assert.match(await me.ask('/mine', group), /no command/);
      assert.match(await me.ask('/usage', group), /personal chat/);
      await me.ask('/help', group);
      await group.next();
      await colleague.ask('Hi', group);
      assert.doesNotMatch(prompts() + JSON.stringify(group.messages()), /PRIVATE|Kathmandu|\$12/);
      assert.match(JSON.stringify(lab.model.requests[2].messages), /What do you know.*First speaker/);
      assert.equal(lab.model.requests[0].system, lab.model.requests[2].system);
      assert.equal(await me.ask('/usage'), 'You have spent $12.');
    });

    it("answers in private what needs the speaker's access, and tells them alone of a failure", async () => {
      lab.tools.read = () => 'PRIVATE salary';
      lab.model.script(
        calls('read'),
        'See our chat.',
        calls('read'),
        ({ messages }) => resultsIn(messages)[0],
        () => Promise.reject(new Error('x')),
      );
      assert.equal(await me.ask('My salary?', group), 'See our chat.');
      assert.equal((await me.next()).text, 'PRIVATE salary');
      assert.equal(lastSaid(lab.model.requests[2]), 'My salary?');
      assert.match(await me.ask('Again?', group), /personal chat/);
      assert.match((await me.next()).text, /could not finish/);
      assert.doesNotMatch(JSON.stringify([lab.model.requests[4], group.messages()]), /PRIVATE/);
      await idle();
      assert.deepEqual(await lab.sql('select from chat_queue where tenant = $1 and body is not null', [tenant]), []);
    });

    it("confirms a write and gives its output in private, while a colleague's message waits", async () => {
      lab.tools.write = () => ({ record: 'PRIVATE output' });
      lab.model.script(calls(['write', { what: 'ARGUMENT' }]), 'Written.', 'Your turn.');
      assert.match(await me.ask('Write.', group), /asked you in our personal chat/);
      const asked = await me.next();
      await colleague.say('And me?', group);
      await me.press(asked, 'allow');
      assert.deepEqual([(await group.next()).text, (await group.next()).text], ['Written.', 'Your turn.']);
      await idle();
      assert.match(JSON.stringify(me.messages()), /PRIVATE output/);
      const inGroup = platform.calls.filter(({ chat }) => chat === group.chat.id);
      assert.doesNotMatch(JSON.stringify(inGroup), /PRIVATE|ARGUMENT/);
      assert.doesNotMatch(prompts(), /PRIVATE/);
    });

    it('takes the answer to its request from the web', async () => {
      lab.model.script(calls(['ask_user', { question: 'When?' }]), 'May it is.');
      await me.ask('Plan.', group);
      assert.match((await me.next()).card.text, /group may learn/);
      const [{ id }] = await lab.member.client.requests();
      await api('POST', `/api/requests/${id}/answer`, { text: 'May' });
      assert.equal((await group.next()).text, 'May it is.');
    });

    it("shows one speaker's image and file in another's turn", async () => {
      await lab.admin('PUT', '/profiles/scripted', { models: { model: { can: { vision: true } } } });
      const blocks = ({ messages }) => messages.flatMap(({ content }) => content).filter(({ type }) => type === 'file');
      lab.model.script('Seen.', (request) => calls(['files_read', { file: blocks(request)[1].id }]), 'Read.');
      await me.say('Look.', group, { files: [file('dot.png', PIXEL), file('plan.txt', btoa('Ship in May'))] });
      assert.equal((await group.next()).text, 'Seen.');
      await colleague.ask('And the plan?', group);
      const last = lab.model.requests.at(-1);
      assert.deepEqual([blocks(last)[0].data.length > 0, resultsIn(last.messages)[0].text], [true, 'Ship in May']);
    });

    it("keeps a button's call out of the group, and its turn in it", async () => {
      lab.tools.read = (_input, call) => call.show({ title: 'Record', card: { text: 'PRIVATE record' } });
      const buttons = [{ label: 'Mine', tool: 'lab_read' }, { label: 'More' }];
      lab.model.script(calls(['displays_render', { title: 'Card', card: { buttons } }]), 'Here.', 'More.');
      await me.ask('Show.', group);
      const shown = await group.next();
      await me.tap(shown, 'button0', group);
      await me.next();
      await me.tap(shown, 'button1', group);
      assert.equal((await group.next()).text, 'More.');
      assert.deepEqual([lab.ran.length, /PRIVATE/.test(prompts())], [1, false]);
    });
  });
});

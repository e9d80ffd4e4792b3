import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { UnsecuredJWT, decodeJwt, generateKeyPair } from 'jose';
import sharp from 'sharp';
import { calls } from '../support/lab.js';
import { shown, useTeams } from '../support/microsoft-lab.js';
import { actionsIn, cardIn, startMicrosoft, wordsIn } from '../support/microsoft.js';
import { corpus, describeWith } from '../support/needs.js';
import { gate, until } from '../support/turns.js';

const FILE = 'application/vnd.microsoft.teams.file.download.info';

describe('Teams', () => {
  const lab = useTeams();
  let microsoft, tenant, me;
  beforeEach(async () => {
    await lab.switchOn('teams');
    [microsoft, tenant] = [lab.microsoft, await lab.bind()];
    me = await lab.inTeams(lab.member, tenant);
  });
  // The bot kept every rule, but for the refusals that a test has taken off the list.
  afterEach(() => assert.deepEqual(microsoft.refused.splice(0), []));

  const said = (chat) => chat.messages.map(wordsIn);
  const asked = (index) => JSON.stringify(index === undefined ? lab.model.requests : lab.model.requests.at(index).messages);
  /** Writes the start of a reply, waits for Teams to show it, and goes on. */
  const streaming = (start, next) => async (_request, sink, context) => {
    sink.text(start);
    await until(() => me.chat.updates.length > 0 || microsoft.refused.length > 0);
    return next(sink, context);
  };

  it('answers 401 to a token that is missing, forged, expired or meant for somewhere else', async () => {
    const [activity, { sign, deliver }] = [me.message('Hello'), microsoft];
    const tokens = {
      none: null,
      nonsense: 'nonsense',
      "a member's key": lab.member.key,
      unsigned: new UnsecuredJWT(decodeJwt(await sign())).encode(),
      forged: await sign({}, { key: (await generateKeyPair('RS256')).privateKey }),
      'by a shared secret': await sign({}, { alg: 'HS256', key: Buffer.alloc(32) }),
      "by another channel's key": await sign({}, { kid: 'other' }),
      expired: await sign({ exp: Math.floor(Date.now() / 1000) - 600 }),
      'another issuer': await sign({ iss: 'another' }),
      'another bot': await sign({ aud: randomUUID() }),
      'another service URL': await sign({ serviceurl: `${microsoft.serviceUrl}other/` }),
      'no service URL': await sign({ serviceurl: undefined }),
    };
    for (const [name, token] of Object.entries(tokens)) assert.equal((await deliver(activity, token)).status, 401, name);
    for (const body of [
      { ...activity, serviceUrl: `${microsoft.serviceUrl}other/` },
      { ...activity, serviceUrl: undefined },
      { ...activity, serviceUrl: 5 },
      '{',
      '[]',
    ])
      assert.equal((await deliver(body)).status, 401);
    const before = microsoft.requests.length;
    for (let n = 0; n < 10; n++) assert.equal((await deliver(activity, await sign({}, { kid: `key-${n}` }))).status, 401);
    assert.ok(microsoft.requests.length - before <= 1, 'Each unknown key was looked up.');
    assert.equal((await deliver({ ...activity, from: 5 })).status, 400);
    assert.equal((await lab.admin('GET', '/teams/setup')).lastReceivedAt, undefined);
  });

  it('answers in a personal chat, once for an activity that is delivered again, and the web can go on from there', async () => {
    const [activity, held] = [me.message('Which orders are open?'), gate()];
    lab.model.script(() => held.then(() => 'Two. ![chart](http://127.0.0.1/chart.png)'), 'The second.', 'From the web.');
    assert.deepEqual(
      (await Promise.all([activity, activity].map((again) => microsoft.deliver(again)))).map(({ status }) => status),
      [200, 200],
    );
    await until(() => me.chat.typing > 0);
    await me.say('Which is larger?');
    held.open();
    await microsoft.deliver(activity);
    await shown(me.chat, /second/);
    assert.deepEqual(said(me.chat), ['Two. !\u200b[chart](http://127.0.0.1/chart.png)', 'The second.']);
    const [{ id }] = await lab.member.client.all('/api/sessions');
    await lab.member.client.send(id, { text: 'Go on.' });
    assert.equal(asked(2).match(/Which orders|Which is larger/g).length, 2);
  });

  it('gives a stranger a pairing code and no model call', async () => {
    const [stranger, colleague] = [microsoft.person(tenant), await lab.colleague()];
    await stranger.say('Hello');
    const [code] = /\w{4}-\w{4}(?=\*\*)/.exec((await shown(stranger.chat, /do not know you/)).text);
    assert.equal(lab.model.requests.length, 0);
    await colleague.client.request('POST', '/api/chat-links', { code });
    lab.model.script('Welcome.');
    await stranger.say('Hello');
    await shown(stranger.chat, /Welcome/);
  });

  it('streams a reply, and sends what one message cannot hold after it', async () => {
    const rest = Array.from({ length: 5 }, (_, n) => `${n} ${'word '.repeat(1200)}end.`).join('\n\n');
    lab.model.script(
      streaming('First', async (sink) => {
        sink.text(' and second.');
        await until(() => me.chat.updates.length === 2);
        return `\n\n${rest}`;
      }),
    );
    await me.say('Write.');
    await shown(me.chat, /4 word/);
    assert.deepEqual(
      me.chat.updates.map(({ text }) => text),
      ['First', 'First and second.'],
    );
    assert.deepEqual(
      me.chat.messages.map(({ wasStreamed }) => wasStreamed),
      [true, undefined, undefined],
    );
    assert.equal(said(me.chat).join('\n\n'), `First and second.\n\n${rest}`);
  });

  it('ends the turn at Stop', async () => {
    let wasCancelled = false;
    lab.model.script(
      streaming('First', async (sink, { signal }) => {
        me.chat.stream.isStopped = true;
        sink.text(' and more');
        wasCancelled = await until(() => signal.aborted);
        return '';
      }),
      'Again.',
    );
    await me.say('Write.');
    await until(() => wasCancelled);
    await me.say('Once more.');
    await shown(me.chat, /Again/);
    assert.deepEqual(said(me.chat), ['Again.']);
    assert.deepEqual(microsoft.refused.splice(0), ['403 Content stream was canceled by user.']);
  });

  it('sends an ordinary message where a stream is refused', async () => {
    me.chat.refusesStreams = true;
    lab.model.script(streaming('First', () => ' and last.'));
    await me.say('Write.');
    assert.equal((await shown(me.chat, /last/)).text, 'First and last.');
    assert.deepEqual(microsoft.refused.splice(0), ['403 Content stream is not allowed']);
  });

  it('tries again after a 429 or a revoked token, and leaves in the web inbox what Teams will never take', async () => {
    lab.model.script('One.', 'Two.');
    await lab.admin('GET', '/teams/setup');
    microsoft.revokeTokens();
    me.chat.failures.push(429);
    await me.say('First.');
    await shown(me.chat, /One/);
    assert.deepEqual([...new Set(microsoft.refused.splice(0))], ['401 No valid token']);
    me.chat.failures.push(403);
    await me.say('Second.');
    assert.equal((await until(async () => (await lab.member.client.all('/api/notifications'))[0])).text, 'Two.');
    assert.deepEqual(said(me.chat), ['One.']);
    await until(async () => (await lab.admin('GET', '/teams/setup')).lastFailure?.message.includes('answered 403'));
  });

  it('keeps within the rates when a turn has more to send than Teams takes at once', async () => {
    const titles = Array.from({ length: 8 }, (_, n) => `Order ${n}`);
    lab.tools.read = (_input, call) => (titles.forEach((title) => call.show({ title, card: { text: 'Open.' } })), {});
    lab.model.script(calls('read'), 'Eight.');
    await me.say('Orders?');
    await shown(me.chat, /Order 7/);
    assert.deepEqual(
      said(me.chat).map((words) => words.split('\n')[0]),
      ['Eight.', ...titles],
    );
  });

  it('sends its token to no service URL that the egress guard refuses, though Microsoft signed it', async () => {
    const { serviceUrl, requests, stop } = await startMicrosoft('127.0.0.2');
    lab.model.script('One.');
    await microsoft.deliver(me.message('Hello', { serviceUrl }), await microsoft.sign({ serviceurl: serviceUrl }));
    assert.equal((await until(async () => (await lab.member.client.all('/api/notifications'))[0]).finally(stop)).text, 'One.');
    assert.deepEqual(requests, []);
  });

  it('gives the model attached files and pasted images', async () => {
    const image = await sharp({ create: { width: 8, height: 8, channels: 3, background: 'red' } })
      .png()
      .toBuffer();
    const downloadUrl = microsoft.keep(Buffer.alloc(0), { location: microsoft.keep(Buffer.from('The rate is 4.5%.')) }, 302);
    await lab.admin('PUT', '/profiles/scripted', { models: { model: { can: { vision: true } } } });
    lab.model.script('Read.');
    await me.say('', {
      attachments: [
        { contentType: FILE, name: 'rates.txt', content: { downloadUrl } },
        { contentType: 'image/*', contentUrl: microsoft.keep(image) },
        { contentType: 'image/gif', contentUrl: `${microsoft.serviceUrl}sticker.gif` },
      ],
    });
    await shown(me.chat, /Read/);
    assert.match(asked(0), /The rate is 4\.5%/);
    assert.match(asked(0), /image\/png/);
  });

  it('fetches no file from elsewhere, by a redirect or not, and none that is too large', async () => {
    const elsewhere = await startMicrosoft();
    const outside = elsewhere.keep(Buffer.from('x'));
    for (const [name, downloadUrl] of Object.entries({
      direct: outside,
      redirected: microsoft.keep(Buffer.alloc(0), { location: outside }, 302),
      large: microsoft.keep(Buffer.alloc(26 * 1024 * 1024)),
    }))
      await me.say('Look.', { attachments: [{ contentType: FILE, name, content: { downloadUrl } }] });
    await until(() => me.chat.messages.length === 3).finally(elsewhere.stop);
    assert.match(
      said(me.chat).join('\n'),
      /"direct" is not kept by.*\n.*"redirected" is not kept by.*\n.*"large" is larger than 25 MB/,
    );
    assert.deepEqual([elsewhere.requests, lab.model.requests], [[], []]);
  });

  it('answers in a group or a thread when mentioned, each with a session of its own', async () => {
    const [group, thread, other] = [
      microsoft.group(tenant),
      microsoft.thread(tenant, 'sales'),
      microsoft.thread(tenant, 'sales'),
    ];
    const colleague = await lab.inTeams(await lab.colleague(), tenant);
    lab.model.script('One.', 'Two.', 'Three.', 'Four.');
    await me.say('Among ourselves.', {}, group);
    for (const [who, chat, text, reply] of [
      [me, group, 'Alpha', /One/],
      [me, thread, 'Beta', /Two/],
      [colleague, thread, 'Gamma', /Three/],
      [me, other, 'Delta', /Four/],
    ]) {
      await who.mention(chat, text);
      await shown(chat, reply);
    }
    assert.deepEqual(
      [0, 1, 2, 3].map((index) => asked(index).match(/Alpha|Beta|Gamma|Delta|ourselves|<at>/g)),
      [['Alpha'], ['Beta'], ['Beta', 'Gamma'], ['Delta']],
    );
  });

  it("confirms a group's write privately, and runs it once, for the speaker alone", async () => {
    const [group, colleague] = [microsoft.group(tenant), await lab.inTeams(await lab.colleague(), tenant)];
    lab.model.script(calls(['write', { what: 'a <b>note</b>', whom: 'R&D' }]), 'Written.');
    await me.mention(group, 'Write it.');
    const card = await shown(me.chat, /Write a <b>note<\/b> for R&D/);
    await colleague.press(card, 'Allow');
    await shown(colleague.chat, /Nothing was done/);
    assert.deepEqual(lab.ran, []);
    const presses = await Promise.all([me.press(card, 'Allow'), me.press(card, 'Allow')]);
    assert.deepEqual(
      presses.map(({ body }) => body.statusCode),
      [200, 200],
    );
    await shown(group, /Written/);
    const outcome = await shown(me.chat, /^Allowed/);
    assert.deepEqual([outcome.id, actionsIn(cardIn(outcome))], [card.id, []]);
    await me.press(card, 'Allow');
    await shown(me.chat, /Nothing was done/);
    assert.equal(lab.ran.length, 1);
    assert.deepEqual(group.messages.filter(cardIn), []);
  });

  it("puts a question on a card, and a display's form through to its tool", async () => {
    const button = { label: 'Look up', tool: 'lab_remote', input: { shelf: 4 }, ask: { field: 'item', label: 'Item' } };
    lab.tools.read = (_input, call) => (call.show({ title: 'Stock', card: { buttons: [button] } }), {});
    lab.model.script(calls(['ask_user', { question: 'Which depot?', options: ['North', 'South'] }]), calls('read'), 'Here.');
    await me.say('Stock?');
    await me.press(await shown(me.chat, /Which depot/), 'Answer', { choice: '1' });
    await me.press(await shown(me.chat, /^Stock/), 'Look up', { field0: 'Bolts' });
    assert.deepEqual((await until(() => lab.ran[1])).input, { shelf: 4, item: 'Bolts' });
    assert.match(JSON.stringify(lab.model.requests[1].messages.at(-1)), /South/);
    await shown(me.chat, /Done/);
  });

  it("keeps a personal memory and the speaker's own records out of a group", async () => {
    await lab.switchOn('approvals');
    await lab.member.client.request('POST', '/api/approvals', { title: 'Ergonomic chair' });
    const memory = { name: 'diet', kind: 'user', description: 'Avoids walnuts', body: 'No walnuts.' };
    lab.model.script(calls(['memory_save', memory]), 'Noted.');
    await me.say('Remember that I avoid walnuts.');
    await me.press(await shown(me.chat, /^Please confirm/), 'Allow');
    await shown(me.chat, /Noted/);

    // A model that reads all that it can, and repeats all that it is given.
    const [group, inGroup] = [microsoft.group(tenant), []];
    lab.model.script().otherwise = (request) => {
      if (!JSON.stringify(request.messages).includes('Remember that')) inGroup.push(JSON.stringify(request));
      const results = request.messages
        .slice(request.messages.findLastIndex(({ role }) => role === 'assistant') + 1)
        .flatMap(({ content }) => content)
        .filter(({ type }) => type === 'tool_result');
      return results.length > 0
        ? `Found ${JSON.stringify(results)}`
        : calls(['memory_read', { name: 'diet' }], 'approvals_search');
    };
    await me.mention(group, 'What do you know about me?');
    await shown(group, /Found/);
    await shown(me.chat, /Found.*walnuts.*Ergonomic/);
    assert.equal(inGroup.length, 2);
    assert.doesNotMatch(inGroup.join() + JSON.stringify(group), /walnuts|Ergonomic/);
  });

  it("holds a group's sub-agent to the same, and answers in private what it could not read", async () => {
    const group = microsoft.group(tenant);
    lab.model.script(calls(['agents_spawn', { prompt: 'Look.' }]), calls('read'), 'I cannot.', 'See our chat.', 'In private.');
    await me.mention(group, 'Have it looked up.');
    await shown(me.chat, /In private/);
    await shown(group, /See our chat/);
    assert.deepEqual([said(group), lab.ran], [['See our chat.'], []]);
  });

  it('sends the pending approvals every weekday at nine, on cards that approve at one tap', async () => {
    await lab.switchOn('approvals');
    const { client } = await lab.colleague();
    const { number } = await client.request('POST', '/api/approvals', { title: 'Monitor', amount: '180.10', currency: 'EUR' });
    await client.request('POST', `/api/approvals/${number}/submit`);
    const schedule = { when: 'every weekday at nine', prompt: 'List my pending approvals.', to: ['teams'], catchUp: false };
    lab.model.script(
      calls(['cron_schedule', schedule]),
      'Scheduled.',
      calls(['approvals_search', { status: 'pending' }]),
      'One is waiting.',
    );
    await me.say('Every weekday at nine, send me my pending approvals in Teams.');
    await me.press(
      await shown(me.chat, /Microsoft Teams\n.*\n.*is skipped\.\nTask: List my pending approvals\.\nAllow/),
      'Allow',
    );
    await shown(me.chat, /Scheduled/);

    const [{ id }] = await lab.member.client.all('/api/schedules');
    await lab.member.client.request('POST', `/api/schedules/${id}/runs`);
    await shown(me.chat, /One is waiting/);
    await me.press(await shown(me.chat, /^#1 Monitor[^]*Approve/), 'Approve');
    await shown(me.chat, /^#1 Monitor[^]*Approved/);
    assert.equal((await client.request('GET', `/api/approvals/${number}`)).status, 'approved');
  });

  it("takes a member's time zone from their first message, and then leaves it to them", async () => {
    const zoneAfter = async (localTimezone) => {
      lab.model.script(`In ${localTimezone}.`);
      await me.say('Hello', { localTimezone });
      await shown(me.chat, new RegExp(localTimezone));
      return (await lab.member.client.me()).member.timeZone;
    };
    assert.equal(await zoneAfter('Asia/Shanghai'), 'Asia/Shanghai');
    assert.match(asked(-1) + JSON.stringify(lab.model.requests.at(-1).system), /Time zone: Asia\/Shanghai/);
    await lab.member.client.request('PATCH', '/api/me', { timeZone: 'UTC' });
    assert.equal(await zoneAfter('Europe/Paris'), 'UTC');
  });

  it('keeps the buttons of a list of approvals, however long their details', async () => {
    await lab.switchOn('approvals');
    const { client } = await lab.colleague();
    for (let n = 0; n < 8; n++) {
      const { number } = await client.request('POST', '/api/approvals', { title: 'Parts', details: 'A part.\n\n'.repeat(440) });
      await client.request('POST', `/api/approvals/${number}/submit`);
    }
    lab.model.script(calls('approvals_search'), 'Eight.');
    await me.say('What waits?');
    const list = await shown(me.chat, /^Waiting for your decision[^]*The rest is under Approvals/);
    assert.equal(actionsIn(cardIn(list)).filter(({ title }) => title === 'Approve').length, 8);
  });

  describeWith('the corpus', 'with recorded activities', () => {
    it('answers the mentions and the personal message, greets a team, and lets the rest pass', async () => {
      const names = [
        'conversation-update',
        'installation-update',
        'message-reaction',
        'card-submit',
        'channel-mention-question',
        'channel-reply-no-mention',
        'personal-message',
      ];
      const recorded = names.map((name) => JSON.parse(readFileSync(join(corpus, `teams/activities/${name}.json`), 'utf8')));
      await lab.bind(recorded[0].conversation.tenantId);
      await lab.identify(lab.member, recorded[0].from.aadObjectId);
      lab.model.script().otherwise = ({ messages }) => `You said ${messages[0].content[0].text}`;
      const chats = recorded.map(({ conversation: { id, conversationType, tenantId } }) =>
        microsoft.chatOf(id, conversationType, tenantId),
      );
      for (const activity of recorded)
        assert.equal((await microsoft.deliver({ ...activity, serviceUrl: microsoft.serviceUrl })).status, 200);
      await Promise.all([
        shown(chats[1], /Mention me/),
        shown(chats[4], /AI What is love\?$/),
        shown(chats[6], /^You said Hey$/),
      ]);
      assert.deepEqual(
        [...new Set(chats)].map(({ messages }) => messages.length),
        [1, 0, 1, 1],
      );
    });
  });
});

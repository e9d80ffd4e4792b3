import assert from 'node:assert/strict';
import { ModelError } from 'ffai-agent/sdk';
import { useBrowser } from '../support/browser.js';
import { calls, useLab } from '../support/lab.js';
import { describeWith } from '../support/needs.js';
import { tool } from '../support/plugins.js';
import { gate, never, until } from '../support/turns.js';
import { failing, useVendor } from '../support/vendor.js';

const PHONE = { viewport: { width: 375, height: 740 }, colorScheme: 'dark' };
const RICH = `## Plan

It costs $5 and $6, or $x^2$ in all. See [the terms](https://example.com/terms) and [this](javascript:alert(1)).

$$\\sum_{i=1}^n i$$

| Item | Price |
| --- | ---: |
| Desk &amp; chair | **120** |

\`\`\`js
const total = 120;
\`\`\`

<img src=x onerror=alert(1)> ![leak](http://127.0.0.1:9/leak.png)`;

const tracker = {
  manifest: {
    id: 'tracker',
    grants: ['fetch:tracker.example.com'],
    contributes: {
      connections: { own: { title: 'the tracker', kind: 'apiKey', hosts: ['tracker.example.com'] } },
      tools: { find: tool('read', { connection: 'own' }) },
    },
  },
  factory: () => ({ tools: { find: () => 'Found' } }),
};

describeWith('Chromium', 'The workbench', () => {
  const vendor = useVendor();
  const lab = useLab({ plugins: [tracker, vendor.plugin] });
  const browser = useBrowser(lab);
  const said = (page) => page.locator('.bubble, .reply > .markdown').allTextContents();
  const composer = (page) => page.getByRole('textbox', { name: 'Message', exact: true });
  const choose = async (page, button, item) => {
    await page.button(button).first().click();
    await page.getByRole('menuitem', { name: item }).click();
  };
  const half = (then) => (_request, sink) => (sink.text('First half,'), then);

  it('shows Markdown, thinking, calls and cost, and keeps markup as text without fetching anything', async () => {
    const [page, held, asked] = [await browser.open(), gate(), []];
    page.on('request', (request) => request.url().startsWith(lab.server.url) || asked.push(request.url()));
    lab.tools.read = (_input, call) => (call.progress('Counting desks', 0.5), held);
    const todos = [
      { text: 'Count', status: 'done' },
      { text: 'Order', status: 'in_progress' },
    ];
    lab.model.script({ thinking: 'Let me see.', ...calls(['todos_write', { todos }], ['read', { room: '<b>12</b>' }]) }, RICH);
    await page.looksRight('welcome');
    await page.say('What do <i>desks</i> cost?');
    await page.shows('Counting desks');
    held.open({ desks: 3 });
    await page.shows('scripted/model · 30 tokens');
    await page.getByRole('complementary').getByText('1 of 2 done').waitFor();
    assert.equal(await page.getByText('Let me see.').count(), 0);
    await page.getByText('Thinking', { exact: true }).click();
    await page.getByText('lab_read').first().click();
    for (const text of [
      'Let me see.',
      '"desks": 3',
      'It costs $5 and $6',
      'Desk & chair',
      '<img src=x onerror=alert(1)>',
      'Image, not loaded: leak',
    ])
      await page.shows(text);
    await page.locator('.hljs-keyword').first().waitFor();
    await until(async () => (await page.locator('.katex').count()) === 2);
    assert.deepEqual(await page.locator('main a').evaluateAll((links) => links.map(({ protocol }) => protocol)), [
      'https:',
      'http:',
    ]);
    assert.deepEqual([await page.locator('main :is(img, i, b)').count(), asked], [0, []]);
    await page.button('Poor reply').click();
    await until(
      async () => (await lab.sql('select from model_ratings where org = $1 and not is_up', [lab.member.caller.org])).length === 1,
    );
    await page.looksRight('conversation');

    lab.model.script(
      `See [the list][1].\n\n${'>'.repeat(9000)}\n\n$$${'{'.repeat(4900)}$$\n\n$$\\def\\a{x}\\a$$\n\n[1]: https://example.com/list`,
    );
    await page.say('And nested?');
    await page.getByRole('link', { name: 'the list' }).waitFor();
    await page.locator('.maths', { hasText: '{{{{' }).waitFor();
    assert.equal(await page.locator('.maths').last().textContent(), '\\def\\a{x}\\a');
  });

  it('rejoins a running turn after a reload, in a second tab and after a dropped connection', async () => {
    lab.model.script('Hello.');
    const [page, rest] = [await browser.open(), gate()];
    await page.say('Hi');
    await page.shows('15 tokens');
    const tab = browser.watch(await page.context().newPage());
    await tab.goto(page.url());
    await tab.shows('Hello.');
    lab.model.script(half(rest));
    await page.say('Go');
    await Promise.all([page.shows('First half,'), tab.shows('First half,')]);
    await page.reload();
    await page.shows('First half,');
    await tab.evaluate(() => window.stop());
    rest.open(' second half.');
    for (const shown of [page, tab]) {
      await shown.getByText('15 tokens').nth(1).waitFor();
      assert.deepEqual(await said(shown), ['Hi', 'Hello.', 'Go', 'First half, second half.']);
    }
  });

  it('stops a turn, says what to do after an error, and gives back a message that was not taken', async () => {
    const page = await browser.open();
    lab.model.script(
      half(never()),
      () => Promise.reject(new ModelError('model_auth', 'The key was refused. Tell an admin.')),
      (_request, sink) => (sink.text('Back'), Promise.reject(new ModelError('model_bad_stream', 'It broke off.'))),
      () => Promise.reject(new ModelError('model_content_filter', 'Reword it.')),
    );
    await page.say('Go');
    await page.shows('First half,');
    await page.button('Stop').click();
    await page.shows('Stopped.');
    await page.say('Again');
    assert.match(await page.getByRole('alert').textContent(), /Tell an admin/);
    await page.button('Try again').click();
    await page.button('Go on').click();
    await page.shows('Reword it.');
    assert.deepEqual(await said(page), ['Go', 'First half,', 'Again', 'Try again.', 'Back', 'Go on.']);
    assert.equal(await page.button(/Try again|Go on/).count(), 0);

    page.expects('ERR_FAILED', 'ERR_FAILED');
    await page.route(/\/(messages|transcript)$/, (route) => route.abort());
    await page.say('Offline');
    await page.getByRole('log').getByText('The server cannot be reached').waitFor();
    assert.deepEqual([await composer(page).inputValue(), (await said(page)).includes('Offline')], ['Offline', false]);
    await page.unrouteAll();

    await lab.admin('PUT', '/quota', { monthlyTokens: 1 });
    page.expects(403);
    await page.say('One more');
    await page.shows(/quota/i);
    assert.deepEqual([await composer(page).inputValue(), (await said(page)).includes('One more')], ['One more', false]);

    page.expects(401, 401);
    await page.context().clearCookies();
    await page.keyboard.press('Enter');
    await page.getByLabel('One-time link').waitFor();
  });

  it('loses no message when its page is reloaded or left in mid-send, and keeps a notice of failover', async () => {
    await lab.admin('PUT', '/profiles/a', { provider: 'fake', models: { m: {} } });
    await lab.admin('PUT', '/profiles/b', { provider: 'fake', models: { m: {} } });
    await lab.admin('PUT', '/routing', { model: 'a/m', fallbacks: ['b/m'] });
    vendor.steps['a/m'] = failing('model_auth');
    const [page, held] = [await browser.open(), []];
    await page.route('**/messages', (route) => void held.push(route));
    await page.say('First');
    await until(() => held.length === 1);
    await page.reload();
    assert.equal(await composer(page).inputValue(), 'First');
    await page.button('Send').click();
    await composer(page).fill('Second');
    await until(() => held.length === 2);
    await held[1].continue();
    await page.shows(/b\/m · /);
    assert.deepEqual(await page.locator('.divider').allTextContents(), ['a/m failed, so b/m answers']);
    assert.equal(await composer(page).inputValue(), 'Second');

    await page.go('/');
    await page.shows('What would you like to do?');
    assert.equal(await composer(page).inputValue(), '');
    await page.say('Third');
    await until(() => held.length === 3);
    await page.go('/inbox');
    await composer(page).waitFor({ state: 'detached' });
    await held[2].continue();
    await page.getByRole('link', { name: 'Third' }).waitFor();
    assert.match(page.url(), /inbox$/);
  });

  it('asks by card for a confirmation, an answer, a plan and a connection, also from the inbox', async () => {
    const page = await browser.open();
    const plan = calls(['modes_exit_plan', { plan: '1. **Order** the desks' }]);
    const question = calls(['ask_user', { question: 'Which floor?', options: ['First', 'Second'] }]);
    lab.model.script(
      plan,
      calls(['write', { what: 'an order', whom: 'Facilities' }]),
      question,
      calls('tracker_find'),
      'All done.',
    );
    await choose(page, /^Mode:/, /^Plan/);
    await page.say('Order desks');
    await page.getByRole('region', { name: 'Plan' }).getByRole('strong').waitFor();
    await page.button('Approve the plan').click();
    await page.getByRole('heading', { name: 'Write an order for Facilities.' }).waitFor();
    await page.reload();
    await page.shows('"whom": "Facilities"');
    await page.looksRight('confirmation');
    assert.deepEqual(lab.ran, []);
    await page.button('Allow').click();
    await page.shows('Which floor?');
    assert.ok(await page.evaluate(() => document.activeElement.closest('main') !== null));
    await page.getByRole('link', { name: 'Inbox 1' }).click();
    await page.button('Second').waitFor();
    await page.looksRight('inbox');
    await page.evaluate(() => location.replace('#/inbox/another'));
    await page.shows('This request is no longer open');
    assert.equal(await page.button('Second').count(), 0);
    await page.evaluate((id) => location.replace(`#/inbox/${id}`), (await lab.member.client.requests())[0].id);
    await page.button('Second').click();
    await page.shows('Answered');
    await page.goBack();
    await page.getByLabel('API key').fill('plain-words-as-key');
    await page.button('Connect').click();
    await page.shows('All done.');
    assert.equal(lab.ran.length, 1);
    assert.match(JSON.stringify(lab.model.requests.at(-1).messages), /Second.*Found/);
  });

  it('keeps a draft and its files through a reload, respects input methods, and completes commands', async () => {
    const page = await browser.open();
    lab.model.otherwise = 'Read.';
    const deliver = (type, name) =>
      composer(page).evaluate(
        (element, [kind, fileName]) => {
          const data = new DataTransfer();
          data.items.add(new File(['a;b\r\n1;2'], fileName));
          element.dispatchEvent(
            kind === 'drop'
              ? new DragEvent(kind, { dataTransfer: data, bubbles: true })
              : new ClipboardEvent(kind, { clipboardData: data, bubbles: true }),
          );
        },
        [type, name],
      );
    await deliver('drop', 'dropped.csv');
    await deliver('paste', 'pasted.txt');
    await page.button('Remove dropped.csv').waitFor();
    await page.button('Remove pasted.txt').waitFor();
    await composer(page).fill('看看');
    await page.reload();
    await page.shows('pasted.txt');
    await composer(page).focus();
    const session = await page.context().newCDPSession(page);
    await session.send('Input.imeSetComposition', { text: 'wen', selectionStart: 3, selectionEnd: 3 });
    await composer(page).dispatchEvent('keydown', { key: 'Enter', isComposing: true });
    await session.send('Input.insertText', { text: '文件' });
    await composer(page).dispatchEvent('keydown', { key: 'Enter', keyCode: 229 });
    assert.deepEqual([await said(page), lab.model.requests], [[], []]);
    await page.keyboard.press('Enter');
    await page.shows('Read.');
    const [{ text }, ...files] = lab.model.requests[0].messages[0].content;
    assert.deepEqual(
      [[...text].sort().join(''), files.map(({ name }) => name).sort()],
      ['件文看看', ['dropped.csv', 'pasted.txt']],
    );

    await page.button('Send').waitFor();
    await composer(page).fill('/he');
    await page.getByRole('option', { name: /^\/help/ }).waitFor();
    await page.looksRight('commands');
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await page.shows('/meeting-minutes:');
  });

  it('branches on an edit or a regeneration, and repeats no write', async () => {
    const write = calls(['write', { what: 'a', whom: 'b' }]);
    lab.model.script('Hello.', write, 'Written.', write, 'As before.', 'Edited.');
    await lab.session.say('Hi');
    await lab.session.edit();
    const page = await browser.open(`/s/${lab.session.id}`);
    await page.button('Regenerate in a new session').last().click();
    await page.shows('As before.');
    await page.button('Send').waitFor();
    await page.button('Edit the message').last().click();
    await page.getByRole('textbox', { name: 'Edit the message' }).fill('Do not write.');
    await page.button('Send in a new session').click();
    await page.shows('Edited.');
    assert.deepEqual([await said(page), lab.ran.length], [['Hi', 'Hello.', 'Do not write.', 'Edited.'], 1]);
    assert.deepEqual([(await lab.member.client.sessions()).items.length, (await lab.session.messages()).length], [3, 6]);
  });

  it('searches, renames, pins, files, exports, archives and deletes sessions', async () => {
    lab.model.script('The invoice is due in March.', 'Fine.');
    await lab.session.say('Supplier');
    await lab.newSession().say('Other');
    const page = await browser.open();
    const listed = () => page.locator('nav a[href*="/s/"]').allTextContents();
    await page.getByLabel('Search sessions').fill('invoices');
    await page.getByRole('link', { name: /Supplier.*due in March/ }).click();
    await page.getByLabel('Search sessions').fill('');
    const act = (item, title = 'Renamed') => choose(page, `Options for ${title}`, item);
    await page.shows('Other');
    await act('Rename', 'Supplier');
    await page.getByRole('textbox', { name: 'Name' }).fill('Renamed');
    await page.keyboard.press('Enter');
    await page.getByRole('heading', { name: 'Renamed' }).waitFor();
    await act('Pin');
    await page.shows('Pinned');
    assert.deepEqual(await listed(), ['Renamed', 'Other']);
    await page.button('New folder').click();
    await page.getByRole('textbox', { name: 'Name' }).fill('Finance');
    await page.keyboard.press('Enter');
    await page.button('Finance').waitFor();
    await act(/^Move to(?! the)/);
    await page.getByRole('menuitem', { name: 'Finance' }).click();
    await page.locator('.bar').getByText('Finance').waitFor();
    const [file] = await Promise.all([page.waitForEvent('download'), act('Export as Markdown')]);
    assert.match(Buffer.concat(await (await file.createReadStream()).toArray()).toString(), /due in March/);
    await act('Move to the archive', 'Other');
    await until(async () => (await listed()).join() === 'Renamed');
    await act('Delete');
    await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
    await page.shows('What would you like to do?');
    assert.deepEqual(
      (await lab.member.client.sessions()).items.map(({ title, archived }) => [title, archived]),
      [['Other', true]],
    );
  });

  it('opens a long session at its end, and loads all that came before with nothing missing or doubled', async () => {
    lab.model.otherwise = ({ messages }) => `Reply ${messages.at(-1).content[0].text}`;
    const expected = [];
    for (let turn = 0; turn < 70; turn++) expected.push(`${turn}`, (await lab.session.say(`${turn}`)).text);
    const page = await browser.open(`/s/${lab.session.id}`);
    await page.shows('Reply 69');
    assert.ok((await said(page)).length < 40);
    await until(async () => {
      await page.locator('.transcript').evaluate((element) =>
        element.scrollTo({
          top: element.scrollTop < -50 && element.scrollTop <= element.clientHeight - element.scrollHeight + 5 ? 0 : -1e6,
        }),
      );
      return (await page.button('Show earlier messages').count()) === 0;
    });
    assert.deepEqual(await said(page), expected);
  });

  it('works in Chinese, in the dark, on a phone', async () => {
    await lab.member.client.request('PATCH', '/api/me', { language: 'zh-CN' });
    const page = await browser.open('/', PHONE);
    await page.shows('今天想做点什么？');
    await page.looksRight('welcome-phone');
    lab.model.script({ text: RICH, ...calls(['notebook_save', { text: '周一给供应商打电话' }]) });
    await page.say('记一条笔记');
    await page.shows('将“周一给供应商打电话”保存到您的笔记本。');
    await page.looksRight('confirmation-phone');
    await page.button('打开菜单').click();
    await page.getByRole('link', { name: /^收件箱/ }).waitFor();
    await page.looksRight('menu-phone');
  });

  it('is served under a strict policy, with absolute paths, and can be installed', async () => {
    const response = await fetch(lab.server.url);
    const [policy, html] = [response.headers.get('content-security-policy'), await response.text()];
    assert.match(policy, /default-src 'self'; script-src 'self';/);
    assert.doesNotMatch(html, /<script(?![^>]* src="\/assets\/)|(href|src)="(?!\/assets\/)/);
    const page = await browser.open();
    const { errors, data } = await (await page.context().newCDPSession(page)).send('Page.getAppManifest');
    assert.deepEqual([errors, JSON.parse(data).display], [[], 'standalone']);
    for (const { src } of JSON.parse(data).icons)
      assert.equal((await fetch(lab.server.url + src)).headers.get('content-type'), 'image/png');
  });
});

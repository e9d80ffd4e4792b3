import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { useBrowser } from '../support/browser.js';
import { column, messagesOf, streams, text, turnOf } from '../support/displays.js';
import { calls, useLab } from '../support/lab.js';
import { describeWith } from '../support/needs.js';

const PHONE = { colorScheme: 'dark', viewport: { width: 375, height: 760 } };
const SALES = {
  title: 'Sales by region',
  chart: { kind: 'bar', x: 'region', series: [{ field: 'total', label: 'Total' }] },
  table: {
    columns: [
      { field: 'region', label: 'Region' },
      { field: 'total', label: 'Total' },
      { field: 'note', label: 'Note' },
    ],
    rows: [
      { region: 'North', total: 120, note: '=1+1' },
      { region: '南区', total: -15, note: '<b>returns</b>, mostly' },
      { region: 'North-east', total: 90 },
    ],
  },
};

describeWith('Chromium', 'Displays on the page', () => {
  const lab = useLab();
  const browser = useBrowser(lab);
  const request = (member, method, path, body) => member.client.request(method, `/api${path}`, body);
  const inChinese = async (path) => (await request(lab.member, 'PATCH', '/me', { language: 'zh-CN' }), browser.open(path, PHONE));
  const firstCells = (page) => page.locator('.display-rows td:first-child').allTextContents();

  it('answers a question with a table and a chart, which the member sorts, filters, saves, versions and shares', async () => {
    lab.model.script(calls(['displays_render', SALES]), 'North leads.');
    const page = await browser.open();
    await page.say('How are sales?');
    await page.shows('North leads.');
    await page.locator('.recharts-bar-rectangle').nth(2).waitFor();
    await page.shows('<b>returns</b>, mostly');
    await page.looksRight('display-inline');
    await page.button('Total').click();
    assert.deepEqual(await firstCells(page), ['南区', 'North-east', 'North']);
    const [file] = await Promise.all([page.waitForEvent('download'), page.button('Download as CSV').click()]);
    assert.equal(
      readFileSync(await file.path(), 'utf8'),
      '\ufeffRegion,Total,Note\r\n南区,-15,"<b>returns</b>, mostly"\r\nNorth-east,90,\r\nNorth,120,\'=1+1\r\n',
    );
    await page.getByLabel('Filter the rows').fill('NORTH');
    await page.shows('Rows: 2 of 3');

    const [{ id }] = (await request(lab.member, 'GET', '/displays')).items;
    const rows = Array.from({ length: 1000 }, (_, n) => ({ shop: `Shop ${n}` }));
    lab.model.script(calls(['displays_update', { id, table: { rows } }]), 'By shop.');
    await page.say('By shop, please.');
    await page.shows('By shop.');
    await page.button('Open in the canvas').nth(1).click();
    const canvas = page.locator('.canvas');
    await canvas.locator('.display-rows').evaluate((frame) => (frame.scrollTop = frame.scrollHeight));
    await canvas.getByText('Shop 999').waitFor();
    assert.ok((await firstCells(canvas)).length < 50);
    await canvas.getByLabel('Version').click();
    await page.getByTitle('Version 1').click();
    await canvas.locator('.recharts-bar-rectangle').first().waitFor();
    await page.looksRight('display-canvas');

    await page.go('/app/displays');
    await page.getByRole('link', { name: 'Sales by region', exact: true }).waitFor();
    await page.looksRight('displays');
    await page.go(`/app/displays/${id}/1`);
    await page.button('Share').click();
    await page.button('Make a link').click();
    const link = new URL(await page.getByLabel('Link', { exact: true }).inputValue()).hash;
    await page.looksRight('display-share');
    const colleague = await lab.colleague();
    await request(colleague, 'PATCH', '/me', { language: 'zh-CN' });
    const theirs = await browser.open(link, { member: colleague, ...PHONE });
    await theirs.locator('.recharts-bar-rectangle').first().waitFor();
    await theirs.looksRight('display-linked-zh');
    await page.button('Revoke').click();
    await page.locator('.ant-modal-confirm').getByRole('button', { name: 'Revoke' }).click();
    await page.getByLabel('Link', { exact: true }).waitFor({ state: 'detached' });
    theirs.expects(404);
    await theirs.reload();
    await theirs.shows('链接无法打开');
    await page.button('Close').click();
    await page.button('Delete').click();
    await page.locator('.ant-modal-confirm').getByRole('button', { name: 'Delete' }).click();
    await page.shows('No displays yet');
  });

  it('approves with one press, and rejects another with a reason', async () => {
    await lab.admin('PUT', '/plugins/approvals', { enabled: true });
    const colleague = await lab.colleague();
    for (const title of ['Two days of leave', 'A second *monitor*']) {
      const { number } = await request(colleague, 'POST', '/approvals', {
        title,
        details: 'For desk *4* (east), [a](b) $1 or $2.',
        amount: '180.00',
        currency: 'USD',
      });
      await request(colleague, 'POST', `/approvals/${number}/submit`);
    }
    const stateOf = (number) =>
      request(colleague, 'GET', `/approvals/${number}`).then(({ status, comment }) => [status, comment]);
    await turnOf(lab, 'approvals_search', { status: 'pending' });
    const page = await browser.open(`/s/${lab.session.id}`);
    await page.shows('For desk *4* (east), [a](b) $1 or $2.');
    await page.looksRight('approval-cards');
    await page.getByRole('group', { name: '#2' }).getByRole('button', { name: 'Approve' }).dblclick();
    await page.shows('Decided by');
    assert.deepEqual(await stateOf(2), ['approved', null]);

    await page.getByRole('group', { name: '#1' }).getByRole('button', { name: 'Reject' }).click();
    const reject = page.getByRole('dialog').getByRole('button', { name: 'Reject' });
    assert.ok(await reject.isDisabled());
    await page.getByLabel('Reason').fill('Not that week');
    await page.looksRight('approval-reject');
    await reject.click();
    await page.shows('Rejected');
    assert.deepEqual(await stateOf(1), ['rejected', 'Not that week']);

    lab.model.script('Noted.', 'Again.');
    await page.say('Thanks');
    await page.shows('Noted.');
    await page.button('Send').waitFor();
    await page.button('Regenerate in a new session').last().click();
    await page.shows('Again.');
    await page.getByRole('group', { name: '#1' }).getByRole('button', { name: 'Approve' }).click();
    await page.shows('already rejected');
    assert.ok(!page.url().includes(lab.session.id));
  });

  it('sends a form, outlives a runaway pattern, and fetches and opens nothing by itself', async () => {
    const [outside, value] = [`${lab.server.url}/outside`, { path: '/code' }];
    const regex = (pattern) => ({ condition: { call: 'regex', args: { value, pattern } }, message: 'Letters only' });
    const checks = [regex('^(a+)+$|b'), regex('^[a-z]+$')];
    const components = [
      column('root', ['code', 'send', 'image', 'video', 'prose', 'opener', 'endless', 'site']),
      { id: 'code', component: 'TextField', label: 'Code', value, checks },
      { id: 'send', component: 'Button', child: 'label', checks, action: { event: { name: 'order', context: { code: value } } } },
      text('label', 'Order'),
      { id: 'image', component: 'Image', url: outside },
      { id: 'video', component: 'Video', url: outside },
      { id: 'prose', component: 'Markdown', text: `**Bold** ![x](${outside}) <img src="${outside}">` },
      text('opener', { call: 'formatString', args: { value: `\${openUrl(url: '${outside}')}` } }),
      text('endless', { call: 'formatString', args: { value: { path: '/again' } } }),
      { id: 'site', component: 'Button', child: 'more', action: { functionCall: { call: 'openUrl', args: { url: outside } } } },
      text('more', 'More'),
    ];
    const again = '${formatString(value: ${/again})}'.repeat(2);
    const [{ id }] = (
      await turnOf(lab, 'displays_render', { title: 'Form', messages: messagesOf(components, { code: '', again }) })
    ).outputs;
    const [page, asked] = [await browser.open(), []];
    page.context().on('request', (made) => made.url() === outside && asked.push(made.url()));
    await page.go(`/app/displays/${id}`);
    await page.getByRole('link', { name: `More (${new URL(outside).host}` }).waitFor();
    await page.getByLabel('Code').fill(`${'a'.repeat(50)}!`);
    await page.shows('Letters only');
    assert.ok(await page.button('Order').isDisabled());
    await page.getByLabel('Code').fill('abc');
    await page.looksRight('display-form');
    lab.model.script('Ordered.');
    await page.button('Order').click();
    await page.shows('Ordered.');
    assert.equal((await lab.session.messages()).at(-2).content[0].text, '[Form] Order (order)\n{"code":"abc"}');
    assert.deepEqual([asked, page.context().pages().length], [[], 1]);
  });

  it('lets a member keep projects and requests on their pages, and shows them in Chinese', async () => {
    for (const id of ['projects', 'approvals']) await lab.admin('PUT', `/plugins/${id}`, { enabled: true });
    const colleague = await lab.colleague();
    await request(colleague, 'POST', '/projects', {
      name: '仓库盘点',
      status: 'at_risk',
      statusNote: 'Two weeks late',
      dueOn: '2030-03-01',
    });
    await request(colleague, 'POST', '/approvals', { title: 'Removal costs', amount: '2400.00', currency: 'USD' });
    await request(colleague, 'POST', '/approvals/1/submit');
    const page = await browser.open('/app/projects');
    await page.button('New project').click();
    await page.getByRole('dialog').getByLabel('Name').fill('Office move');
    await page.button('Save').click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    await page.looksRight('projects');
    await page.getByRole('main').getByRole('searchbox').fill('盘点');
    await page.keyboard.press('Enter');
    await page.getByText('Office move').waitFor({ state: 'detached' });

    await page.go('/app/approvals');
    await page.button('New request').click();
    await page.getByLabel('Title').fill('A desk');
    await page.button('Save as a draft').click();
    await page.button('Submit').click();
    await page.shows('Submitted');
    await page.looksRight('approvals');
    await page.button('Reject').click();
    await page.getByLabel('Reason').fill('Too dear');
    await page.getByRole('dialog').getByRole('button', { name: 'Reject' }).click();
    await page.shows('Decided by');
    assert.deepEqual(
      (await request(lab.member, 'GET', '/approvals')).items.map(({ status }) => status),
      ['pending', 'rejected'],
    );

    const phone = await inChinese('/app/approvals');
    await phone.shows('已驳回');
    await phone.looksRight('approvals-zh');
    await turnOf(lab, 'projects_search', {});
    await phone.go(`/s/${lab.session.id}`);
    await phone.locator('.recharts-pie-sector').nth(1).waitFor();
    await phone.getByRole('cell', { name: '有风险' }).waitFor();
    await phone.looksRight('projects-display-zh');
  });

  describeWith('the corpus', "with A2UI's own streams", () => {
    it('draws each, with no fall back to text', async () => {
      const page = await browser.open();
      for (const [title, all] of streams()) {
        const messages = all.filter(({ deleteSurface }) => !deleteSurface);
        const [{ id }] = (await turnOf(lab, 'displays_render', { title, messages })).outputs;
        await page.go(`/app/displays/${id}`);
        await page.getByRole('heading', { name: title }).waitFor();
        await page.locator('.display-surface > .display-card, .display-surface > .display-column').waitFor();
        assert.doesNotMatch(
          await page.locator('.display-surface').innerText(),
          /^\s*$|\[Loading|Unresolved|Unknown component|\$\{/,
          title,
        );
        await page.looksRight(`a2ui-${title}`);
      }
    });
  });
});

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { useBrowser } from '../support/browser.js';
import { calls, useLab } from '../support/lab.js';
import { describeWith } from '../support/needs.js';
import { collect, gate } from '../support/turns.js';

const config = {
  type: 'object',
  required: ['baseUrl'],
  $defs: { count: { type: 'integer', minimum: 1 } },
  properties: {
    baseUrl: { type: 'string', description: 'Where the desk is reached.' },
    token: { type: 'string', writeOnly: true },
    region: { enum: ['eu', 'us'], default: 'eu' },
    limits: { type: 'object', properties: { daily: { $ref: '#/$defs/count' }, isStrict: { type: 'boolean', title: 'Strict' } } },
    queues: { type: 'array', items: { type: 'string' } },
    headers: { type: 'object', additionalProperties: { type: 'string' } },
    extra: {},
  },
};
const desk = { manifest: { id: 'desk', description: 'A help desk, for tests.', config }, factory: () => ({}), use: 'off' };

const dialog = (page) => page.getByRole('dialog').last();
const field = (within, label) => within.getByLabel(label, { exact: true });
const fill = async (within, values) => {
  for (const [label, value] of Object.entries(values)) await field(within, label).fill(value);
};

async function choose(page, control, text) {
  await control.fill(text);
  await page.locator('.ant-select-item-option').filter({ hasText: text, visible: true }).first().click();
  await control.blur();
}

/** Presses a button of the topmost dialog, and waits for that to close. */
async function press(page, name) {
  const button = await dialog(page).getByRole('button', { name, exact: true }).elementHandle();
  await button.click();
  await button.waitForElementState('hidden');
}

async function menu(page, row, item) {
  await page.button(`Actions for ${row}`).click();
  await page.getByRole('menuitem', { name: item, exact: true }).click();
}

describeWith('Chromium', 'the screens for plugins, people, rules and secrets', () => {
  const lab = useLab({ plugins: [desk], env: { FFAI_SECRET_DESK: 'q7Zr2mVx9Lk4Tb8w' } });
  const browser = useBrowser(lab);
  const { open, visit } = browser;
  beforeEach(() =>
    lab.admin('PATCH', `/members/${lab.member.caller.member}`, { name: 'Office admin', email: 'office@example.com' }),
  );
  const named = async (name, role = 'member') => {
    const member = await lab.colleague(role);
    await lab.admin('PATCH', `/members/${member.caller.member}`, { name });
    return member;
  };
  const items = async (path) => (await lab.admin('GET', path)).items;

  it('switches a plugin off while a member uses it, and pilots it again', async () => {
    const member = await named('Night shift');
    const page = await open('/admin');
    await page.getByRole('switch', { name: 'notebook' }).waitFor();
    await page.looksRight('plugins');

    const [reached, release] = [gate(), gate()];
    lab.tools.read = () => (reached.open(), release);
    lab.model.script(calls('notebook_list'), calls('read'), calls('notebook_list'), 'Done.');
    const session = lab.newSession(member);
    const turn = collect(member.client.stream(session.id, { text: 'Read my notes twice.' }));
    await reached;

    await page.getByRole('switch', { name: 'notebook' }).click();
    await page.shows('2 members lose');
    assert.match(await dialog(page).innerText(), /Night shift[^]*notebook_list/);
    await page.looksRight('plugin-preview');
    await press(page, 'Switch off');
    await page.getByRole('switch', { name: 'notebook', checked: false }).waitFor();
    release.open({});
    const [first, , last] = (await turn).outputs;
    assert.equal(first.code, undefined);
    assert.equal(last.code, 'unknown_tool');
    assert.ok(!lab.model.requests.at(-1).tools.some(({ name }) => name === 'notebook_list'));

    await page.go(`/admin/rules/why/${member.caller.member}`);
    await page.shows('The plugin notebook is switched off.');

    await page.go('/admin/plugins/notebook');
    await choose(page, field(page, 'Pilot roles'), 'Admin');
    await page.button('Save the roles').click();
    await page.shows('Saved');
    await page.getByRole('switch', { name: 'notebook' }).click();
    await page.shows('1 member gains');
    await press(page, 'Switch on');
    await page.getByRole('switch', { name: 'notebook', checked: true }).waitFor();
    assert.deepEqual((await lab.admin('GET', '/plugins/notebook')).pilotRoles, ['admin']);
    await page.looksRight('plugin');
    await page.go('/admin/plugins/web');
    await page.shows('Always on');
    await page.shows('Runtime');
    assert.equal(await page.locator('.page').locator('[role=switch], form').count(), 0);
  });

  it('fills in a generated form, and follows its secret into the vault', async () => {
    const page = await open('/admin/plugins');
    await page.getByRole('switch', { name: 'desk' }).click();
    await fill(page, { 'Base url': 'old' });
    await page.button('Save and switch on').click();
    await page.getByRole('switch', { name: 'desk', checked: true }).waitFor();
    await lab.admin('PUT', '/plugins/desk', { enabled: true, config: { baseUrl: 'old', unlisted: 1 } });
    await page.reload();
    await fill(page, { 'Base url': 'https://desk.example', Token: 'password-of-the-desk', Daily: '0', Extra: '[1,' });
    await choose(page, field(page, 'Region'), 'us');
    await field(page, 'Strict').click();
    await page.button('Add to Queues').click();
    await page.button('Add to Headers').click();
    await fill(page, { 'Queues 1': 'billing', Name: 'x-team', Value: 'north' });
    await page.button('Save').click();
    await page.shows('Extra is not valid JSON.');
    await fill(page, { Extra: '[1]' });
    page.expects(400);
    await page.button('Save').click();
    await page.shows('/config/limits/daily must be >= 1');
    await fill(page, { Daily: '5' });
    await page.button('Save').click();
    await page.shows('In the vault');
    assert.deepEqual((await lab.admin('GET', '/plugins/desk')).config, {
      baseUrl: 'https://desk.example',
      token: 'secret://desk.token',
      region: 'us',
      limits: { daily: 5, isStrict: true },
      queues: ['billing'],
      headers: { 'x-team': 'north' },
      extra: [1],
      unlisted: 1,
    });
    await page.looksRight('plugin-settings');

    await page.go('/admin/secrets');
    await page.shows('Weak');
    await page.looksRight('secrets');
    await page.button('Add a secret').click();
    await fill(dialog(page), { Name: 'desk.token', Value: 'n4Hs8Wq2Zc6Jy1Pv' });
    await dialog(page).getByRole('button', { name: 'Save' }).click();
    await page.shows('These use the new one at once: desk › token');
    await press(page, 'Replace');
    await page.shows('Nothing was found');
    await page.button('Delete desk.token').click();
    await page.shows('will stop working: desk › token');
    await press(page, 'Delete');
    await page.shows('Add the secret, or change');
    assert.deepEqual(await items('/secrets'), []);
  });

  it('imports members, arranges them, and gives a program a key', async () => {
    const page = await open('/admin/import');
    const rows = Array.from({ length: 60 }, (_, at) => `desk${at}@example.com,Desk ${String(at).padStart(2, '0')},Sales > North`);
    const upload = (...lines) =>
      page.locator('input[type=file]').setInputFiles({
        name: 'staff.csv',
        mimeType: 'text/csv',
        buffer: Buffer.from(['email,name,department', ...lines].join('\n')),
      });
    await page.shows('Choose a CSV file');
    await upload(...rows, 'nobody,,');
    await page.shows('"nobody" is not an email address.');
    assert.equal(await page.button('Apply the import').count(), 0);
    await upload(...rows);
    await page.shows('This is a preview.');
    assert.equal((await items('/members')).length, 1);
    await page.looksRight('import');
    await page.button('Apply the import').click();
    await page.shows('Imported.');

    await page.go('/admin/departments');
    await menu(page, 'Sales', 'Add one below it');
    await fill(dialog(page), { Name: 'South' });
    await press(page, 'Save');
    await page.looksRight('departments');

    await page.go('/admin/roles');
    await page.button('Add a role').click();
    await fill(dialog(page), { Name: 'lead' });
    await page.getByRole('checkbox', { name: 'members.read' }).check();
    await page.looksRight('role');
    await press(page, 'Save');
    await page.looksRight('roles');

    await page.go('/admin/members');
    await page.button('Show more').waitFor();
    await page.looksRight('members');
    await page.button('Show more').click();
    await page.shows('Desk 59');
    await fill(page, { 'Search by name or address': 'DESK 57' });
    await page.getByText('Desk 01').waitFor({ state: 'detached' });
    await menu(page, 'Desk 57', 'Edit');
    await choose(page, field(dialog(page), 'Roles'), 'lead');
    await choose(page, field(dialog(page), 'Department'), 'South');
    await press(page, 'Save');
    await page.shows('Sales › South');
    await menu(page, 'Desk 57', 'Suspend');
    await press(page, 'Suspend');
    await page.getByRole('cell', { name: 'Suspended' }).waitFor();
    const [changed] = await items('/members?status=suspended');
    assert.deepEqual([changed.name, changed.permissions.includes('members.read')], ['Desk 57', true]);
    await menu(page, 'Desk 57', 'Remove');
    await press(page, 'Remove');
    await page.shows('Nothing matches');

    await fill(page, { 'Search by name or address': '' });
    await page.getByRole('tab', { name: 'Service accounts' }).click();
    await page.button('Add a service account').click();
    await fill(dialog(page), { Name: 'Billing sync' });
    await press(page, 'Add');
    await menu(page, 'Billing sync', 'API keys');
    await page.button('New key').click();
    await fill(dialog(page), { Name: 'Production' });
    await press(page, 'Create');
    const headers = { authorization: `Bearer ${await page.locator('.code pre').innerText()}` };
    const status = async () => (await fetch(`${lab.server.url}/api/me`, { headers })).status;
    assert.equal(await status(), 200);
    await page.looksRight('keys');
    await page.button('Revoke').click();
    await page.shows('Revoke this key?');
    await press(page, 'Revoke');
    await page.shows('No keys');
    assert.equal(await status(), 401);
  });

  it('writes a rule, and explains a call by it', async () => {
    await named('Night shift');
    const page = await open('/admin/rules');
    await page.button('Add a rule').click();
    await choose(page, field(dialog(page), 'Tool'), 'lab_typed');
    await page.button('Add a condition').click();
    await choose(page, field(page, 'Argument'), 'order.count');
    await page.getByRole('radio', { name: 'One member' }).check();
    await choose(page, field(dialog(page), 'Member'), 'Night');
    await fill(dialog(page), { Value: '13', Reason: 'Ask the buyer.' });
    await page.looksRight('rule');
    await press(page, 'Add');
    await page.getByRole('cell', { name: 'Night shift' }).waitFor();
    await page.looksRight('rules');

    await page.getByRole('tab', { name: 'Why not?' }).click();
    await choose(page, field(page, 'Member'), 'Night');
    await page.shows('It needs the permission lab.guarded');
    await page.looksRight('why-not');
    await page.button('Check a call of lab_typed').click();
    await fill(page, { 'order.count': '13' });
    await page.button('Check').click();
    await page.shows('The rule “Deny lab_typed(order.count=13)” applies. Ask the buyer.');
    await fill(page, { 'order.count': '12' });
    await page.button('Check').click();
    await dialog(page).getByText('Runs', { exact: true }).waitFor();
    await page.button('Close').click();

    await page.getByRole('tab', { name: 'Rules' }).click();
    await page.button(/^Delete lab_typed/).click();
    await press(page, 'Delete');
    await page.shows('No rules yet');
  });

  it('shows an auditor no button that would be refused', async () => {
    const page = await open('/admin', { member: await named('Outside auditor', 'auditor') });
    for (const [path, text] of Object.entries({
      members: 'Office admin',
      departments: 'No departments yet',
      roles: 'Built in',
      rules: 'No rules yet',
    })) {
      await page.go(`/admin/${path}`);
      await page.shows(text);
      assert.equal(await page.button(/^(Add|Actions for)/).count(), 0, path);
    }
  });

  it('lets the operator create, export and delete an organisation', async () => {
    const page = await visit(`${lab.server.url}/#/operator/organisations`);
    await page.getByLabel("The operator's key").fill(lab.server.operatorKey);
    await page.button('Sign in').click();
    await page.button('Create an organisation').click();
    await fill(page, {
      "The organisation's name": 'Harbour',
      "The admin's name": 'Harbour admin',
      "The admin's email address": 'none',
    });
    page.expects(400);
    await page.button('Create').click();
    await page.shows('is not an email address');
    await fill(page, { "The admin's email address": 'admin@harbour.example' });
    await page.button('Create').click();
    const founder = await visit(await page.locator('.code pre').innerText());
    await founder.shows('Harbour admin');
    await founder.close();
    await page.button('Close').click();
    const made = async () => (await lab.server.operator.all('/api/orgs')).filter(({ name }) => name === 'Harbour');
    const [{ id }, ...others] = await made();
    assert.deepEqual(others, []);
    await page.looksRight('organisations');

    await page.go(`/operator/variables/${id}`);
    await page.button('Add a secret').click();
    await fill(dialog(page), { Name: 'desk', Variable: 'FFAI_SECRET_DESK' });
    await press(page, 'Save');
    await page.shows('From the variable FFAI_SECRET_DESK');

    await page.go('/operator/organisations');
    const [file] = await Promise.all([page.waitForEvent('download'), menu(page, 'Harbour', 'Export')]);
    assert.match(readFileSync(await file.path(), 'utf8'), /admin@harbour\.example/);
    await menu(page, 'Harbour', 'Suspend');
    await press(page, 'Suspend');
    await page.shows('Suspended');
    await menu(page, 'Harbour', 'Delete');
    await press(page, 'Delete');
    await page.button('Actions for Harbour').waitFor({ state: 'detached' });
    assert.deepEqual(await made(), []);
  });

  it('sets up, changes to dark Chinese, and fits a phone', async () => {
    await lab.admin('POST', '/departments', { name: '销售部' });
    await lab.admin('POST', '/rules', { effect: 'ask', rule: 'notebook_*', role: 'member' });
    await lab.admin('PUT', '/secrets/desk.token', { value: 'password' });
    const page = await open('/setup/organisation', { viewport: { width: 375, height: 760 } });
    await fill(page, { "The organisation's name": 'Quay', 'Your name': 'Founder', 'Your email address': 'founder@quay.example' });
    await page.looksRight('setup');
    await page.button('Continue').click();
    await page.waitForURL(({ hash }) => hash !== '#/setup/organisation');

    await page.go('/settings/general');
    await page.getByRole('radio', { name: 'Dark' }).check();
    await choose(page, field(page, 'Time zone'), 'Shanghai');
    await field(page, 'Language').click();
    await page.getByTitle('简体中文').click();
    await page.button('Save').click();
    await page.shows('个人资料');
    const { org, member } = await lab.member.client.me();
    assert.deepEqual(
      [org.name, member.name, member.email, member.timeZone],
      ['Quay', 'Founder', 'founder@quay.example', 'Asia/Shanghai'],
    );
    assert.equal(await page.locator('html').getAttribute('data-theme'), 'dark');
    await page.looksRight('zh-general');

    const screens = {
      plugins: '每位成员的私人笔记本',
      'plugins/policy': '允许的模式',
      members: 'founder@quay.example',
      departments: '销售部',
      roles: '审计员',
      import: '选择 CSV 文件',
      rules: '“成员”角色',
      'rules/why': '需确认',
      secrets: '强度低',
      org: '导出或删除',
    };
    for (const [path, text] of Object.entries(screens)) {
      await page.go(`/admin/${path}`);
      await page.shows(text);
      await page.looksRight(`zh-${path.replace('/', '-')}`);
    }
  });
});

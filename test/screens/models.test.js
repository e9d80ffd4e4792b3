import assert from 'node:assert/strict';
import { useBrowser } from '../support/browser.js';
import { startEndpoint } from '../support/endpoint.js';
import { calls, useLab } from '../support/lab.js';
import { describeWith } from '../support/needs.js';
import { failing, useVendor } from '../support/vendor.js';

const KEY = 'a-key-of-the-vendor';

describeWith('Chromium', 'The screens for models and their cost', () => {
  const vendor = useVendor();
  const lab = useLab({ plugins: [vendor.plugin] });
  const browser = useBrowser(lab);
  const { open } = browser;
  const get = (path) => lab.admin('GET', path);
  const field = (within, label) => within.getByLabel(label, { exact: true });
  const tab = (page, name) => page.getByRole('tab', { name }).click();

  async function choose(page, label, option, within = page) {
    await field(within, label).click();
    await page.locator(`.ant-select-item-option[title="${option}"]:visible`).last().click();
    await field(within, label).blur();
    await page.locator('.ant-select-dropdown:visible').waitFor({ state: 'hidden' });
  }

  async function submit(page, verb = 'Save') {
    await page.getByRole('dialog').last().getByRole('button', { name: verb, exact: true }).click();
    await page.getByRole('dialog').first().waitFor({ state: 'hidden' });
  }

  async function asOperator(path) {
    const page = await open();
    await page.request.post(`${lab.server.url}/api/sign-in`, { data: { operatorKey: lab.server.operatorKey } });
    await page.go(path);
    await page.reload();
    return page;
  }

  async function connect() {
    const models = { 'gpt-4o': {}, 'gpt-4o-mini': {} };
    await lab.admin('PUT', '/profiles/us', { provider: 'fake', models });
    await lab.admin('PUT', '/profiles/eu', { provider: 'fake', baseUrl: 'https://eu.example/v1', region: 'eu', models });
  }

  async function earnProposal() {
    await lab.admin('PUT', '/routing', { model: 'us/gpt-4o', fallbacks: ['eu/gpt-4o'] });
    let count = 0;
    vendor.steps['us/gpt-4o'] = () => (count++ % 2 ? 'Ok.' : failing('model_overloaded')());
    const say = (model) => lab.newSession().say('Hi', { model });
    for (let turn = 0; turn < 20; turn++) await Promise.all([say(), say('eu/gpt-4o')]);
  }

  it('lead the operator from a refused private address to a default model', async () => {
    const endpoint = await startEndpoint();
    try {
      const page = await asOperator('/setup/model');
      await page.shows('A model is set up already: scripted/model');
      await page.button('Connect another').click();
      await choose(page, 'Provider', (await get('/providers')).items.find(({ id }) => id === 'compatible').title);
      await field(page, 'Address').fill(endpoint.env.FFAI_COMPATIBLE_BASE_URL);
      await page.button('Test the connection').click();
      await field(page, 'Model').fill('llama3');
      await page.button('Use this model').click();
      await page.shows('tick the box under the address');
      await page.looksRight('setup-private');
      await page.getByLabel('This address is on my own').check();
      await page.button('Use this model').click();
      await page.waitForURL(({ hash }) => hash !== '#/setup/model');
      assert.equal((await lab.session.say()).result.model, 'compatible/llama3');
      assert.ok((await lab.member.client.all('/api/models')).some(({ name }) => name === 'compatible/llama3'));
    } finally {
      endpoint.stop();
    }
  });

  it('tell an admin whom to ask for clearance, and let the operator give and withdraw it', async () => {
    vendor.listed = () => [{ model: 'small' }, { model: 'large' }];
    const [admin, page] = [await open('/setup/model'), await asOperator('/setup/model')];
    for (const one of [admin, page]) {
      await one.button('Connect another').click();
      await field(one, 'Provider').fill('foreign');
      await one.keyboard.press('Enter');
    }
    await admin.shows('Ask the operator');
    await page.getByLabel('Messages and files may be sent').check();
    await page.button('Test the connection').click();
    await page.shows('It works: foreign/small');
    await choose(page, 'Model', 'large');
    await page.looksRight('setup-tested');
    await page.button('Use this model').click();
    await page.waitForURL(({ hash }) => hash !== '#/setup/model');
    assert.equal((await lab.session.say()).text, 'From foreign/large.');

    await page.go('/operator/vendors');
    await page.button('Withdraw').click();
    await submit(page, 'Withdraw');
    await page.shows('Not cleared');
    await page.looksRight('vendors');
    await assert.rejects(lab.session.say(), { code: 'model_not_allowed' });
  });

  it('add, test, correct and delete a profile', async () => {
    vendor.listed = () => [{ model: 'gpt-4o' }, { model: 'own', window: 8000 }];
    vendor.steps['keyed/gpt-4o'] = ({ endpoint }) => (endpoint.apiKey === KEY ? 'Ok.' : failing('model_auth')());
    const page = await open('/admin/models');
    await page.button('Add a profile').click();
    await field(page, 'Provider').fill('keyed');
    await page.keyboard.press('Enter');
    await field(page, 'API key').fill('a-mistyped-key');
    await page.looksRight('profile-dialog');
    await submit(page, 'Save and test');
    await page.shows('The provider refused the key.');
    await page.button('Edit').click();
    await field(page, 'API key').fill(KEY);
    await submit(page, 'Save and test');
    await page.button('Make it the default').waitFor();
    await page.looksRight('profile');
    await page.button('Make it the default').click();
    await page.button('Edit own').click();
    await page.getByLabel('Context window, in tokens').fill('32000');
    await choose(page, 'Tools', 'No');
    await page.looksRight('facts');
    await submit(page);
    await page.shows('32,000');
    const { hasKey, models } = (await get('/profiles')).items.find(({ name }) => name === 'keyed');
    assert.deepEqual([hasKey, models], [true, { own: { window: 32_000, can: { tools: false } } }]);
    assert.equal((await get('/routing')).model, 'keyed/gpt-4o');
    assert.deepEqual((await get('/secrets')).items[0].usedBy, [{ plugin: 'profiles', field: 'keyed' }]);
    assert.ok(!(await get('/secret-scan')).findings.some(({ kind }) => kind === 'unused'));
    await page.button('Delete').click();
    await page.shows('It holds the default model');
    await submit(page, 'Delete');
    await page.button('Add a profile').waitFor();
    assert.deepEqual((await get('/secrets')).items, []);
  });

  it('limit the organisation and a folder, and pin a model', async () => {
    await connect();
    const page = await open('/admin/folders');
    await page.button('Add a folder').click();
    await field(page, 'Name').fill('Confidential');
    await choose(page, 'Only these regions', 'eu');
    await page.shows('This leaves eu.');
    await choose(page, 'Model', 'eu/gpt-4o');
    await page.looksRight('folder-dialog');
    await submit(page);
    const [{ id: folder, allow }] = (await get('/folders')).items;
    assert.deepEqual([allow, (await lab.session.say('Hi', { folder })).text], [{ regions: ['eu'] }, 'From eu/gpt-4o.']);

    await page.go('/admin/data-limits');
    await choose(page, 'Only these regions', 'eu');
    await page.getByRole('row', { name: 'us us In another region' }).waitFor();
    await page.looksRight('limits');
    await Promise.all([page.waitForResponse('**/model-limits'), page.button('Save').click()]);
    assert.deepEqual(await get('/model-limits'), { regions: ['eu'] });

    const member = await lab.colleague();
    const own = await open('/settings/model', { member });
    await choose(own, 'Pinned model', 'eu/gpt-4o-mini');
    await own.button('Save').click();
    await own.shows('Saved');
    await own.looksRight('own-model');
    assert.equal((await lab.newSession(member).say()).text, 'From eu/gpt-4o-mini.');
  });

  it('try a rule before it is saved, show decisions, and accept a proposal', async () => {
    await connect();
    await earnProposal();
    const page = await open('/admin/routing');
    await choose(page, 'Cheap model', 'us/gpt-4o-mini');
    await page.looksRight('routing');
    await tab(page, 'Rules');
    await page.button('Add a rule').click();
    const dialog = page.getByRole('dialog');
    await field(dialog, 'Name').fill('Long');
    await choose(page, 'Models', 'eu/gpt-4o-mini', dialog);
    await field(dialog, 'Tokens, at least').fill('50000');
    await page.looksRight('rule-dialog');
    await submit(page, 'Apply');
    await page.looksRight('rules');
    await tab(page, 'Try it');
    await field(page, 'Tokens so far').fill('60000');
    await page.button('Try').click();
    await page.shows('eu/gpt-4o-mini would answer.');
    await page.looksRight('trial');
    assert.equal((await get('/routing')).rules, undefined);
    await tab(page, 'Decisions');
    await page.shows('Overloaded');
    await page.looksRight('decisions');
    await tab(page, 'Proposals');
    await page.button('Review now').click();
    await page.shows('Make eu/gpt-4o the default model');
    await page.looksRight('proposals');
    await page.button('Accept').click();
    await page.shows('Accepted');
    await page.button('Save').click();
    await page.button('Discard').waitFor({ state: 'detached' });
    assert.deepEqual(await get('/routing'), {
      model: 'eu/gpt-4o',
      fallbacks: ['us/gpt-4o'],
      cheapModel: 'us/gpt-4o-mini',
      rules: [{ name: 'Long', when: { minTokens: 50_000 }, models: ['eu/gpt-4o-mini'], by: 'order' }],
    });
  });

  it('set quotas and prices, and show what was spent against them', async () => {
    await connect();
    const member = await lab.colleague();
    const { name, email } = (await member.client.request('GET', '/api/me')).member;
    const page = await open('/admin/quotas');
    await field(page.getByRole('group', { name: 'The whole organisation' }), 'Cost a month').fill('10');
    await field(page.getByRole('group', { name: 'Each member' }), 'Tokens a month').fill('1000');
    await page.button('Save').click();
    await page.button('Add an exception').click();
    await choose(page, 'Member', `${name} · ${email}`);
    await field(page.getByRole('dialog'), 'Cost a month').fill('5');
    await page.getByLabel('No limit on tokens').check();
    await submit(page);
    await page.button('Set a price').click();
    await choose(page, 'Model', 'eu/gpt-4o');
    await field(page, 'Input').fill('2');
    await field(page, 'Output').fill('8');
    await submit(page);
    await page.looksRight('quotas');
    assert.deepEqual((await get('/quota/members')).items, [
      { member: member.caller.member, name, monthlyUsd: 5, monthlyTokens: null },
    ]);
    assert.equal((await lab.member.client.request('GET', '/api/me/quota')).monthlyTokens, 1000);

    vendor.steps['eu/gpt-4o'] = { text: 'Ok.', usage: { input: 1e5, output: 1e5, cacheRead: 0, cacheWrite: 0 } };
    await lab.newSession(member).say('Hi', { model: 'eu/gpt-4o' });
    lab.model.script(calls('read'));
    await lab.session.say();
    await page.go('/admin/usage');
    await page.shows('10% of $10.00');
    await page
      .getByRole('row', { name: `${name} ${email}` })
      .getByText('$1.00')
      .waitFor();
    await page.locator('.chart .recharts-bar-rectangle path').first().waitFor();
    await page.looksRight('usage');
    await page.getByText('Tool', { exact: true }).click();
    await page.shows('lab_read');
    const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('link', { name: 'CSV' }).last().click()]);
    assert.match(String(Buffer.concat(await (await download.createReadStream()).toArray())), /lab_read,1,0/);
    await field(page, 'From').fill('2020-01-01');
    await field(page, 'To').fill('2020-01-31');
    await page.shows('No usage on these days');

    const own = await open('/settings/my-usage', { member });
    await own.shows('20% of $5.00');
    await own.shows('eu/gpt-4o');
  });

  it('fit a phone, in Chinese and in the dark', async () => {
    await connect();
    await earnProposal();
    await lab.admin('POST', '/routing/proposals');
    await lab.admin('PUT', '/routing', {
      model: 'us/gpt-4o',
      rules: [{ name: '长对话', when: { minTokens: 50_000 }, models: ['eu/gpt-4o'] }],
    });
    await lab.admin('POST', '/folders', { name: '机密', allow: { regions: ['eu'] } });
    await lab.admin('PUT', '/quota', { monthlyTokens: 700 });
    await lab.member.client.request('PATCH', '/api/me', { language: 'zh-CN' });
    const page = await open('/', { colorScheme: 'dark', viewport: { width: 375, height: 812 } });
    for (const [path, text] of Object.entries({
      'admin/models': '由运维提供',
      'admin/models/eu': 'gpt-4o-mini',
      'admin/data-limits': '限制后的结果',
      'admin/folders': '机密',
      'admin/routing/rules': '长对话',
      'admin/routing/decisions': '负载过高',
      'admin/routing/proposals': '调用次数',
      'admin/quotas': '目前按公开价格计费',
      'settings/my-usage': 'eu/gpt-4o',
    })) {
      await page.go(`/${path}`);
      await page.shows(text);
      await page.looksRight(`zh-${path.replaceAll('/', '-')}`);
    }
  });
});

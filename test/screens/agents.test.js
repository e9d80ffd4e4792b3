import assert from 'node:assert/strict';
import { cast, hangs, spawns } from '../support/agents.js';
import { useBrowser } from '../support/browser.js';
import { calls, useLab } from '../support/lab.js';
import { describeWith } from '../support/needs.js';
import { gate, until } from '../support/turns.js';

const PHONE = { colorScheme: 'dark', viewport: { width: 375, height: 760 } };
const [ASK, PRICES, REVIEW, TERMS, ORDER] = [
  'Compare our suppliers of packaging.',
  'Collect the prices that each supplier has quoted this year.',
  'Review the three contracts.',
  'Read the terms of delivery in each contract.',
  'Draft an order for the cheapest.',
];

describeWith('Chromium', 'The screens of sub-agents', () => {
  const lab = useLab();
  const { open } = useBrowser(lab);
  const inChinese = async (path) => {
    await lab.member.client.request('PATCH', '/api/me', { language: 'zh-CN' });
    return open(path, { ...PHONE, locale: 'zh-CN' });
  };

  it('show a reply that background work woke apart from the one before, and stop one that asks', async () => {
    cast(lab.model, {
      [ASK]: [spawns({ prompt: PRICES, background: true }), 'Under way.', 'Prices are in.', spawns(ORDER), 'No order, then.'],
      [PRICES]: [() => first.then(() => 'Found.')],
      [ORDER]: [calls('write')],
    });
    const [page, first] = [await open(), gate()];
    await page.say(ASK);
    await page.shows('Under way.');
    await until(async () => !(await lab.member.client.session(page.url().split('/').at(-1))).running);
    first.open();
    await until(() => lab.model.requests.length === 4);
    await page.evaluate('dispatchEvent(new Event("focus"))');
    await page.locator('.exchange', { hasText: 'Prices are in.', hasNotText: 'Under way.' }).waitFor();
    await page.locator('.working').waitFor({ state: 'detached' });
    await page.say('Order.');
    await page.shows('asks for this.');
    await page.button(`Stop ${ORDER}`).click();
    await page.getByRole('dialog').getByRole('button', { name: 'Stop' }).click();
    await page.shows('No order, then.');
    await page.looksRight('agents-woken');
    assert.deepEqual(lab.ran, []);
  });

  it('show the tree as it runs, stop one, name the one that asks, and open a transcript', async () => {
    await lab.admin('PUT', '/prices', { 'scripted/model': { input: 300, output: 1500, cacheRead: 0, cacheWrite: 0 } });
    await lab.admin('PUT', '/agent-types/reviewer', { description: 'Reviews.', instructions: 'Review.', spawns: true });
    cast(lab.model, {
      [ASK]: [
        spawns({ prompt: PRICES, type: 'explore' }, { prompt: REVIEW, type: 'reviewer' }),
        spawns(ORDER),
        'The second supplier is the cheapest.',
      ],
      [PRICES]: [calls('read'), 'The lowest quote is **$0.42** a box.'],
      [REVIEW]: [spawns(TERMS)],
      [TERMS]: [hangs()],
      [ORDER]: [calls(['write', { what: 'an order', whom: 'the second supplier' }])],
    });
    const page = await open();
    await page.say(ASK);
    const agent = (title) => page.locator('.agent', { hasText: title });
    await agent(PRICES).getByText('Done').waitFor();
    await page.locator('.agents .agents .agent', { hasText: TERMS }).getByText('Running').waitFor();
    await page.looksRight('agents-running');

    await page.button(`Stop ${REVIEW}`).click();
    await page.getByRole('dialog').getByRole('button', { name: 'Stop' }).click();
    await page.shows(`The sub-agent “${ORDER}” (general) asks for this.`);
    await agent(TERMS).getByText('Stopped').waitFor();
    await agent(ORDER).getByText('Waits for you').waitFor();
    await page.button('Summary').first().click();
    await page.shows('$0.42');
    await page.looksRight('agents-asking');
    await page.button('Allow').click();
    await page.shows('The second supplier is the cheapest.');
    assert.deepEqual(
      lab.ran.map(({ name }) => name),
      ['read', 'write'],
    );

    const path = new URL(page.url()).hash.slice(1);
    await page.getByRole('link', { name: PRICES }).last().click();
    await page.shows("This is a sub-agent's transcript.");
    await page.shows('lab_read');
    assert.equal(await page.locator('.composer').count(), 0);
    await page.looksRight('agents-transcript');
    await page.getByRole('link', { name: 'Back to the agent that started it' }).click();
    await page.shows('The second supplier is the cheapest.');

    const phone = await inChinese(path);
    await phone.shows('完整记录');
    await phone.looksRight('agents-results-zh');
    await phone.button('画布').click();
    await phone.locator('.canvas').getByText('智能体', { exact: true }).click();
    await phone.shows('已结束 4 / 4');
    await phone.looksRight('agents-tree-zh');
  });

  it("let an admin add, change and delete the organisation's types", async () => {
    const stored = async (name) => (await lab.admin('GET', '/agent-types')).items.find((type) => type.name === name);
    const page = await open('/admin/agent-types');
    await page.button('New type').click();
    await page.getByLabel('Name', { exact: true }).fill('contract-reader');
    await page.getByLabel('When to use it').fill('Reads contracts and lists their risks.');
    await page.getByLabel('Instructions').fill('Quote the clause for each risk.');
    await page.getByLabel('Tools').fill('knowledge_*');
    await page.keyboard.press('Enter');
    await page.getByLabel('Instructions').click();
    await page.getByLabel('Most model calls').fill('12');
    await page.getByLabel('Only reads').check();
    await page.looksRight('agents-type');
    await page.button('Save').click();
    await page.button('Edit explore').click();
    await page.getByRole('dialog', { name: 'explore' }).getByLabel('Most tokens').fill('50000');
    await page.button('Save').click();
    await page.button('Delete explore').waitFor();
    const [added, changed] = [await stored('contract-reader'), await stored('explore')];
    assert.deepEqual([added.tools, added.readOnly, added.iterations], [['knowledge_*'], true, 12]);
    assert.deepEqual([changed.tokens, changed.readOnly, changed.tools], [50_000, true, undefined]);

    await page.button('Delete explore').click();
    await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
    await page.button('Delete explore').waitFor({ state: 'detached' });
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    assert.equal((await stored('explore')).plugin, 'agents');
    await page.looksRight('agents-types');
    const phone = await inChinese('/admin/agent-types');
    await phone.shows('内置');
    await phone.looksRight('agents-types-zh');
  });
});

import assert from 'node:assert/strict';
import { useBrowser } from '../support/browser.js';
import { calls, useLab } from '../support/lab.js';
import { describeWith } from '../support/needs.js';
import { gate, never, until } from '../support/turns.js';

describeWith('Chromium', 'The task graph', () => {
  const lab = useLab();
  const browser = useBrowser(lab);

  it('shows live state, progress and output, and stops a task', async () => {
    const held = gate();
    lab.tools.read = (_input, { progress }) => (progress('Page 3 of 8', 0.4), held);
    lab.tools.remote = never;
    const plan = [
      { key: 'scope', title: 'Agree the scope of the quarterly review' },
      { key: 'suppliers', title: 'List the suppliers', blockedBy: ['scope'] },
      { title: 'Write the report <b>now</b>', blockedBy: ['suppliers', 'risks'] },
      { key: 'risks', title: 'Rate the risks', blockedBy: ['scope'] },
    ];
    const steps = [
      { key: 'orders', title: 'Export the orders', tool: 'lab_read' },
      { key: 'rates', title: 'Fetch exchange rates', tool: 'lab_remote' },
      { key: 'post', title: 'Post the totals', tool: 'lab_write', input: { what: '{{orders.total}}' } },
    ];
    lab.model.script(
      calls(
        ['tasks_create', { tasks: plan }],
        ['tasks_update', { id: 'task-1', status: 'completed', output: 'Suppliers in **Europe** only.' }],
        ['tasks_run', { title: 'Reconcile the orders', steps }],
      ),
    ).otherwise = 'The reconciliation is running in the background.';
    await lab.session.say('Prepare the quarterly review.');
    const task = (id) => lab.member.client.request('GET', `/api/sessions/${lab.session.id}/tasks/${id}`);
    const show = async (page, canvas, tab) => {
      await page.button(canvas).click();
      await page.locator('.canvas').getByText(tab, { exact: true }).click();
    };

    const page = await browser.open(`/s/${lab.session.id}`);
    await show(page, /canvas/i, 'Tasks');
    await page.shows('Page 3 of 8');
    const titles = await page.locator('.task-graph .task-title .grow').allTextContents();
    assert.deepEqual(titles.slice(2, 4), ['Rate the risks', 'Write the report <b>now</b>']);
    await page.looksRight('tasks');
    held.open({ total: 1280 });
    await page.button(/Post the totals.*Waiting for you/).click();
    await page.shows('It needs your answer to go on.');
    await page.button(/^Export the orders/).click();
    await page.locator('.task-detail .code').getByText('1280').waitFor();
    await page.looksRight('task-output');
    await page.button('All tasks').click();
    await page.button(/^Fetch exchange rates/).click();
    await page.locator('.task-detail').getByRole('button', { name: 'Stop' }).click();
    await page.getByRole('dialog').getByRole('button', { name: 'Stop' }).click();
    await until(async () => (await task('tool-7')).status === 'cancelled');
    await page.locator('.task-title').getByText('Cancelled').waitFor();

    await lab.member.client.request('PATCH', '/api/me', { language: 'zh-CN' });
    const phone = await browser.open(`/s/${lab.session.id}`, { colorScheme: 'dark', viewport: { width: 375, height: 740 } });
    await show(phone, /画布/, '任务');
    await phone.shows('共 8 项，已完成 2 项');
    await phone.looksRight('tasks-phone');
    await phone.button(/^Post the totals/).click();
    await phone.shows('需要你答复后才能继续。');
    await phone.looksRight('task-waiting-phone');
  });
});

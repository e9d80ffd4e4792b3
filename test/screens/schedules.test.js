import assert from 'node:assert/strict';
import { useBrowser } from '../support/browser.js';
import { calls, useLab } from '../support/lab.js';
import { describeWith } from '../support/needs.js';
import { until } from '../support/turns.js';

describeWith('Chromium', 'The schedules screen', () => {
  const lab = useLab();
  const { open } = useBrowser(lab);
  const api = (...request) => lab.member.client.request(...request);
  const schedules = () => lab.member.client.all('/api/schedules');

  it('makes a schedule with the picker, runs it, leads to its session, edits, pauses and deletes it', async () => {
    const page = await open('/app/schedules');
    const pick = async (label, typed, option = typed) => {
      await page.getByLabel(label).click();
      if (option !== typed) await page.keyboard.insertText(typed);
      await page.locator('.ant-select-item-option', { hasText: option }).click();
    };
    await page.button('New schedule').click();
    await page.getByLabel('Task').fill('List the approvals that wait for me.');
    await page.getByLabel('Name').fill('Pending approvals');
    await pick('Repeats', 'Cron expression');
    await page.getByRole('textbox', { name: 'Expression' }).fill('0 25 * * *');
    await page.shows(/hour: 25.*such as/);
    await pick('Repeats', 'On chosen days');
    await pick('Time zone', 'new york', 'America/New York');
    await page.getByLabel('Wed').uncheck();
    await page.getByLabel('Time of day').fill('08:30');
    await page.locator('.next-runs li', { hasText: '8:30' }).nth(2).waitFor();
    await pick('Pre-approved tools', 'notebook_s', 'notebook_save');
    await page.getByLabel('Task').click();
    await page.looksRight('schedule-dialog');
    await page.button('Create').click();
    await page.shows('Mon, Tue, Thu and Fri at 08:30 · America/New York');
    const [made] = await schedules();
    assert.deepEqual([made.when, made.timeZone, made.approved], ['30 8 * * 1,2,4,5', 'America/New_York', ['notebook_save']]);

    lab.model.script('**Two** approvals wait.');
    await page.button('Run now').click();
    await until(async () => (await lab.member.client.all('/api/notifications')).length > 0);
    await page.go('/inbox');
    await page.locator('article').getByRole('link', { name: 'Pending approvals' }).click();
    await page.shows('List the approvals that wait for me.');
    const session = new URL(page.url()).hash;

    await api('PATCH', `/api/schedules/${made.id}`, { webhook: { url: 'https://hooks.example.com/one' } });
    await page.go(`/app/schedules/${made.id}`);
    await page.shows('Reported');
    assert.equal(await page.locator('.data-table a').getAttribute('href'), session);
    await page.looksRight('schedule');
    await page.button('Edit').click();
    await pick('Repeats', 'At an interval');
    await page.getByLabel('Every', { exact: true }).fill('4');
    await page.button('Save').click();
    await page.shows('Every 4 hours');
    await page.button('Pause').click();
    await page.button('Resume').waitFor();
    const [{ when, paused, webhookHost, approved }] = await schedules();
    assert.deepEqual([when, paused, webhookHost, approved], ['every 4h', true, 'hooks.example.com', made.approved]);
    await page.button('Delete').click();
    await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
    await page.shows('No schedules yet');
  });

  it('lists schedules and sleeping sessions on a phone, in Chinese', async () => {
    await api('PATCH', '/api/me', { language: 'zh-CN', timeZone: 'Asia/Shanghai' });
    for (const [name, when, paused] of [
      ['待我审批', '0 9 * * 1-5'],
      ['月度项目进展汇总', '0 17 28 * *'],
      ['检查逾期项目', 'every 2h', true],
      ['续签合同提醒', 'in 9 days'],
    ])
      await api('POST', '/api/schedules', { name, when, paused, prompt: `${name}：整理后发给我。` });
    lab.model.script(calls(['cron_sleep', { minutes: 90, reason: '再看一次采购申请是否已批准' }]), '好的。');
    await lab.session.say();
    const page = await open('/app/schedules', { colorScheme: 'dark', viewport: { width: 375, height: 812 }, locale: 'zh-CN' });
    await page.shows('周一至周五 09:00');
    await page.looksRight('schedules-phone');
    await page.button(/停\s*止/).click();
    await page
      .getByRole('dialog')
      .getByRole('button', { name: /停\s*止/ })
      .click();
    await until(async () => (await lab.member.client.all('/api/wakes')).length === 0);
    await page.getByRole('link', { name: '待我审批' }).click();
    await page.button(/编\s*辑/).click();
    await page.looksRight('schedule-dialog-phone');
  });
});

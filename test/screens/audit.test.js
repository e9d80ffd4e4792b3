import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { useBrowser } from '../support/browser.js';
import { calls, useLab } from '../support/lab.js';
import { describeWith } from '../support/needs.js';
import { refused } from '../support/turns.js';

describeWith('Chromium', 'The audit screens', () => {
  const lab = useLab();
  const { open } = useBrowser(lab);
  const slowly = (reply) => () => sleep(40, reply);
  const step = (page, name) => page.locator('.audit-step', { hasText: name });

  beforeEach(async () => {
    await lab.admin('PATCH', `/members/${lab.member.caller.member}`, { name: 'Purchasing clerk' });
    lab.tools.write = slowly({ order: 4711 });
    lab.model.script(slowly(calls('read', ['write', { what: 'Order 12 chairs' }], 'destroy')), slowly('The walrus is safe.'));
    await lab.session.answer(await lab.session.say('About the walrus.', { permissionMode: 'accept_edits' }), {
      decision: 'deny',
    });
  });

  it('let an auditor find a refused tool call and verify its chain, without the conversation', async () => {
    const [auditor, stranger] = [await lab.colleague('auditor'), await lab.server.addMember()];
    const chain = `/audit/sessions/${lab.session.id}`;
    assert.doesNotMatch(JSON.stringify(await lab.as(auditor)('GET', chain)), /walrus|"order"/);
    for (const path of [chain, `${chain}/verify`]) await refused(lab.as(stranger)('GET', path), 404);

    const page = await open('/admin/audit', { member: auditor });
    await page.shows('Purchasing clerk');
    await page.looksRight('audit-events');
    assert.deepEqual(await page.getByRole('tab').allTextContents(), ['Events', 'Integrity']);
    await page.getByRole('combobox', { name: 'Verdict' }).fill('Refused');
    await page.keyboard.press('Enter');
    await page.getByLabel('From', { exact: true }).fill('2020-01-01');
    await page.waitForFunction(() => document.querySelectorAll('.audit-open').length === 1);
    const [file] = await Promise.all([page.waitForEvent('download'), page.getByRole('link', { name: 'Export as CSV' }).click()]);
    assert.match(readFileSync(await file.path(), 'utf8'), /^[^\n]+\n[^\n]+lab_destroy,deny,high[^\n]+\n$/);

    await page.button(/lab_destroy/).click();
    assert.match(await page.locator('.audit-step[aria-current]').innerText(), /lab_destroy.*Refused.*High risk/s);
    assert.match(await step(page, 'lab_write').innerText(), /Allowed.*\d m?s.*Order 12 chairs/s);
    await page.button('Verify the chain').click();
    await page.shows('The chain is intact.');
    await page.looksRight('audit-timeline');
    await lab.sql("update messages set body = replace(body, 'walrus', 'seal') where session = $1", [lab.session.id]);
    await page.button('Verify the chain').click();
    await page.shows('Message 1 has been edited.');

    await page.button('Close').click();
    await page.getByRole('tab', { name: 'Integrity' }).click();
    await page.button('Sign one now').click();
    await page.button('Download checkpoint 1').waitFor();
    await page.button('Verify the trail').click();
    await page.shows('The trail has been altered.');
    await page.looksRight('audit-integrity');
  });

  it('let an admin set the retention and erase a member', async () => {
    const config = async () => (await lab.admin('GET', '/plugins/audit')).config;
    await lab.admin('PUT', '/plugins/audit', {
      enabled: true,
      config: { eventDays: 400, checkpointSecret: 'a-secret-of-some-length' },
    });
    const { checkpointSecret } = await config();
    const page = await open('/admin/audit/erasure');
    const confirm = (name) => page.getByRole('dialog').getByRole('button', { name }).click();
    await page.getByLabel("Erase an idle session's content after").fill('90');
    await page.getByLabel('Delete it with its events after').fill('');
    await page.looksRight('audit-erasure');
    await page.button('Save').click();
    await confirm('Save');
    await page.shows(/^Saved$/);
    assert.deepEqual(await config(), { contentDays: 90, checkpointSecret });
    await page.getByRole('combobox', { name: 'Member' }).fill('Purchasing');
    await page.keyboard.press('Enter');
    await page.button('Erase').click();
    await confirm('Erase');
    await page.shows(/^Erased$/);
    await refused(lab.session.messages(), 404);
    assert.equal((await lab.admin('GET', `/audit/sessions/${lab.session.id}/verify`)).valid, true);
  });

  it("show a member their session's activity as it grows", async () => {
    const page = await open(`/s/${lab.session.id}`);
    await page.button(/canvas/i).click();
    await page.getByText('Activity', { exact: true }).click();
    await page.shows('Turn 2');
    lab.model.script('Ok.');
    await page.say('Thanks.');
    await page.shows('Turn 3');
    assert.equal(await step(page, 'lab_write').count(), 1);
    await page.button('Verify the chain').click();
    await page.shows('The chain is intact.');
    await page.looksRight('audit-activity');
  });

  it('fit a phone, in Chinese', async () => {
    await lab.member.client.request('PATCH', '/api/me', { language: 'zh-CN' });
    const page = await open('/admin/audit', { locale: 'zh-CN', colorScheme: 'dark', viewport: { width: 375, height: 800 } });
    await page.shows('lab_write');
    await page.looksRight('audit-events-zh');
    await page.button(/调用工具.*lab_write/).click();
    await page.shows('第 1 轮');
    await page.looksRight('audit-timeline-zh');
    await page.keyboard.press('Escape');
    for (const [tab, text] of Object.entries({ integrity: '公钥', erasure: '抹除成员的内容' })) {
      await page.go(`/admin/audit/${tab}`);
      await page.shows(text);
      await page.looksRight(`audit-${tab}-zh`);
    }
  });
});

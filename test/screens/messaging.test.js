import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { useBrowser } from '../support/browser.js';
import { codeIn, startPlatform } from '../support/chat.js';
import { calls, useLab } from '../support/lab.js';
import { describeWith } from '../support/needs.js';
import { fixture } from '../support/process.js';

describeWith('Chromium', 'The screens for chats', () => {
  const lab = useLab({ plugins: [fixture('chat')] });
  const { open } = useBrowser(lab);
  let platform;
  before(async () => (platform = await startPlatform()));
  after(() => platform.stop());

  it('let the operator bind a tenant, and a member link and unlink their account', async () => {
    const [tenant, page] = [randomUUID(), await open('/')];
    await page.request.post(`${lab.server.url}/api/sign-in`, { data: { operatorKey: lab.server.operatorKey } });
    await page.go('/operator/tenants');
    await page.reload();
    await page.button('Bind a tenant').click();
    await page.getByLabel('Channel').click();
    await page.getByTitle('Test chat').last().click();
    await page.getByLabel('Workspace ID').fill(` ${tenant.toUpperCase()} `);
    await page.looksRight('chat-bind');
    await page.button('Bind').click();
    await page.shows(tenant);
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    await page.looksRight('chat-tenants');

    const code = codeIn(await platform.person(lab.server.url, tenant, { name: 'Front desk <b>' }).ask('Hi'));
    await lab.member.client.request('PATCH', '/api/me', { language: 'zh-CN' });
    const phone = await open('/settings/chats', { colorScheme: 'dark', viewport: { width: 375, height: 700 } });
    await phone.button('输入配对码').click();
    phone.expects(400);
    await phone.getByRole('textbox').fill('AAAA-AAAA');
    await phone.keyboard.press('Enter');
    await phone.shows('配对码有误');
    await phone.getByRole('textbox').fill(code);
    await phone.keyboard.press('Enter');
    await phone.shows('Front desk <b>');
    await phone.looksRight('chat-link');
    assert.deepEqual(await lab.member.client.all('/api/chat-links'), []);
    await phone.button(/^关\s?联$/).click();
    await phone.getByRole('dialog').waitFor({ state: 'detached' });
    await phone.looksRight('chat-accounts');
    assert.equal((await lab.member.client.all('/api/chat-links'))[0].by, 'code');
    await phone.button('取消关联').click();
    await phone.getByRole('dialog').getByRole('button', { name: '取消关联' }).click();
    await phone.shows('尚未关联聊天账号');

    await page.button('Remove').click();
    await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click();
    await page.shows('No tenant is bound');
  });

  it("let a member answer a group's request in the inbox", async () => {
    lab.model.script(calls('write'), 'Written.');
    const options = { caller: lab.member.caller, sessionId: randomUUID(), channel: 'chat', text: 'Write.', shared: true };
    await (
      await (await lab.server.service('turns')).start(options)
    ).done;
    const page = await open('/');
    page.expects(404, 404);
    await page.go('/inbox');
    await page.button('Allow').click();
    await page.shows('Nothing waits for you');
    assert.equal(lab.ran.length, 1);
  });
});

import assert from 'node:assert/strict';
import { useBrowser } from '../support/browser.js';
import { useLab } from '../support/lab.js';
import { describeWith } from '../support/needs.js';
import { signInWith, startApi } from '../support/peers.js';
import { pluginFolder, tool } from '../support/plugins.js';
import { envOf, serve } from '../support/process.js';
import { STORAGE } from '../support/storage.js';

describeWith('Chromium', 'The screens for getting in', () => {
  const lab = useLab({ env: { FFAI_EGRESS_ALLOW: '127.0.0.1' } });
  const { open, visit } = useBrowser(lab);
  const confirm = (page, name) => page.getByRole('dialog').getByRole('button', { name, exact: true }).click();
  const shownKey = (page) => page.getByText(/^ffai_key_/).textContent();
  const PHONE = { colorScheme: 'dark', viewport: { width: 375, height: 800 } };
  let provider, fresh;
  before(async () => {
    provider = await startApi();
    provider.url = `http://${provider.host}`;
    provider.answerWith(() => ({ issuer: provider.url, authorization_endpoint: `${provider.url}/authorize` }));
  });
  after(() => Promise.all([provider.stop(), fresh?.kill()]));

  it('lead from the printed link into the demo, and back', async () => {
    fresh = await serve(envOf(await STORAGE.embedded()));
    const page = await visit(/http\S+#link=\S+/.exec(fresh.out)[0]);
    await page.button('Open the demo').click();
    await page.button(/Sample Admin/).waitFor();
    await page.button(/Sample Admin/).click();
    await page.getByRole('menuitem', { name: 'My organisation' }).click();
    await page.button(/My organisation/).waitFor();
  });

  it('make a key, show it once and revoke it', async () => {
    const page = await open('/settings/keys');
    await page.button('New key').click();
    await page.getByLabel('Name').fill('Nightly report');
    await page.looksRight('new-key');
    await page.button('Create').click();
    const client = lab.server.clientFor(await shownKey(page));
    assert.equal((await client.me()).member.id, lab.member.caller.member);
    await assert.rejects(client.request('GET', `/api/orgs/${lab.member.caller.org}/members`), { status: 403 });
    await page.button('I have copied it').click();
    await page.looksRight('keys');
    await page
      .getByRole('row', { name: /Nightly report/ })
      .getByRole('button')
      .click();
    await confirm(page, 'Revoke');
    await page.shows('Revoked');
    await assert.rejects(client.me(), { status: 401 });
  });

  it('invite a pasted list, keep what was refused, and renew a link', async () => {
    const page = await open('/setup/people');
    page.expects(400);
    await page
      .getByLabel('Email addresses')
      .fill('"Tester, One" <one@example.com>; Tester Two\ttwo@example.com\nthree.example.com，ONE@example.com ');
    await page.button('Invite').click();
    await page.shows('Not invited');
    await page.waitForFunction(() => document.querySelector('textarea').value === 'three.example.com');
    await page.looksRight('people-step');
    const [first, second] = await page.getByText(/#link=/).allTextContents();
    assert.equal((await (await (await signInWith(lab.server.url, first)).me()).json()).member.name, 'Tester, One');
    await page.button('Finish').click();
    await page.locator('.composer').waitFor();

    await page.go('/admin/invitations');
    await page.shows('Tester Two');
    await page.looksRight('invitations');
    await page.button('New link').click();
    await confirm(page, 'New link');
    const renewed = await page
      .getByRole('dialog')
      .getByText(/#link=/)
      .textContent();
    assert.deepEqual(
      [(await signInWith(lab.server.url, second)).status, (await signInWith(lab.server.url, renewed)).status],
      [401, 204],
    );
  });

  it('switch on single sign-on and provisioning', async () => {
    const page = await open('/admin/sign-in');
    await page.shows('This server sends no mail');
    await page.looksRight('ways');
    await page.button('Set up single sign-on').click();
    await page.getByLabel('Issuer').fill(provider.url);
    await page.getByLabel('Client ID').fill('ffai');
    await page.getByLabel('Client secret').fill('a-client-secret-0123456789');
    await page.looksRight('first-provider');
    await page.button('Switch on').click();
    await page.shows('The provider answers');
    await page.shows((await lab.admin('GET', '/oidc')).signInUrl);
    await page.getByRole('switch').click();
    await page.getByLabel('Allowed domains').fill('@example.com,');
    await page.looksRight('sso');
    await Promise.all([page.waitForResponse((response) => response.request().method() === 'PUT'), page.button('Save').click()]);
    const { config } = await lab.admin('GET', '/plugins/oidc');
    assert.deepEqual(
      [config.provision, config.domains, config.clientSecret],
      [true, ['example.com'], 'secret://oidc.clientSecret'],
    );
    const { org, member } = lab.member.caller;
    await lab.sql("insert into identities (org, issuer, subject, member) values ($1, $2, 'old', $3)", [
      org,
      provider.url,
      member,
    ]);
    await page.getByRole('combobox', { name: 'Member' }).click();
    await page.locator('.ant-select-item-option').click();
    await page.button('Unlink').click();
    await confirm(page, 'Unlink');
    await page.shows('Unlinked');
    assert.deepEqual(await lab.sql('select 1 from identities where member = $1', [member]), []);
    await page.button('Switch off').click();
    await confirm(page, 'Switch off');
    await page.button('Set up single sign-on').waitFor();

    await page.button('Set up provisioning').click();
    await page.button('New token').click();
    const scim = lab.server.clientFor(await shownKey(page));
    const users = `/api/orgs/${lab.member.caller.org}/scim/v2/Users`;
    await scim.request('POST', users, { userName: 'provisioned@example.com' });
    await page.button('Revoke').waitFor();
    await page.looksRight('provisioning');
    await page.button('Revoke').click();
    await confirm(page, 'Revoke');
    await page.shows('No token has been made here');
    await page.locator('.figure', { hasText: 'Users1' }).waitFor();
    await assert.rejects(scim.request('GET', users), { status: 401 });
  });

  it('let the operator roll back and remove an outside plugin', async () => {
    const commands = (await lab.server.service('contributions')).list('cli');
    const add = await commands.find(({ name }) => name === 'plugin add').load();
    for (const version of ['1.0.0', '2.0.0']) {
      const folder = pluginFolder(
        { id: 'tracker', version, contributes: { tools: { find: tool() } } },
        'export default () => ({ tools: { find: () => 1 } });',
      );
      await add({ args: [folder], options: {}, cwd: '.', print() {} });
    }
    const tracker = async () => (await lab.server.operator.all('/api/installed-plugins')).find(({ id }) => id === 'tracker');
    await assert.rejects(lab.member.client.request('DELETE', '/api/installed-plugins/tracker'), { status: 403 });
    await assert.rejects(lab.server.operator.request('DELETE', '/api/installed-plugins/identity'), { status: 404 });

    const page = await visit(`${lab.server.url}/#/operator/installed`);
    await page.getByLabel("The operator's key").fill(lab.server.operatorKey);
    await page.button('Sign in').click();
    await page.shows((await tracker()).digest.slice(0, 12));
    await page.looksRight('installed');
    await page.button('Roll back').click();
    await confirm(page, 'Roll back');
    await page.shows('Rolled back');
    assert.equal((await tracker()).version, '1.0.0');
    await assert.rejects(lab.server.operator.request('POST', '/api/installed-plugins/tracker/rollback'), { status: 409 });

    await lab.sql("update packages set digest = repeat('0', 64)");
    await page.evaluate(() => localStorage.setItem('ffai.language', 'zh'));
    await page.setViewportSize(PHONE.viewport);
    await page.emulateMedia({ colorScheme: 'dark' });
    await page.reload();
    await page.shows('已损坏');
    await page.looksRight('installed-zh');
    await page.button(/^移\s?除$/).click();
    await page
      .getByRole('dialog')
      .getByRole('button', { name: /^移\s?除$/ })
      .click();
    await page.shows('尚未添加外部插件');
    assert.equal(await tracker(), undefined);
  });

  it('fit a phone, in Chinese and in the dark', async () => {
    await lab.member.client.request('PATCH', '/api/me', { language: 'zh-CN' });
    await lab.admin('PUT', '/plugins/oidc', { enabled: true, config: { issuer: provider.url, clientId: 'ffai' } });
    await lab.admin('PUT', '/plugins/scim', { enabled: true });
    await lab.admin('POST', '/invitations', { email: 'a.rather.long.address@subsidiary.example.com' });
    const page = await open('/', PHONE);
    for (const [path, text] of [
      ['/settings/keys', '未命名密钥'],
      ['/admin/invitations', 'a.rather.long'],
      ['/admin/sign-in', '以免绕过'],
      ['/admin/sso', '提供商响应正常'],
      ['/admin/provisioning', '尚未在此创建令牌'],
      ['/settings/work-account', '关联我的账号'],
    ]) {
      await page.go(path);
      await page.shows(text);
      await page.looksRight(`${path.split('/')[2]}-zh`);
    }
    const [request] = await Promise.all([
      page.waitForRequest(/\/authorize\?/),
      page.getByRole('link', { name: '关联我的账号' }).click(),
    ]);
    assert.equal(new URL(request.url()).searchParams.get('client_id'), 'ffai');
  });
});

import assert from 'node:assert/strict';
import * as v2 from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { useBrowser } from '../support/browser.js';
import { useLab } from '../support/lab.js';
import { describeWith } from '../support/needs.js';
import { PROBE, appAt, register, sdkProvider } from '../support/oauth.js';
import { startApi, usePeer } from '../support/peers.js';
import { STORAGE } from '../support/storage.js';

describeWith('Chromium', 'Connecting an app', () => {
  const peer = usePeer(startApi);
  const lab = useLab({ plugins: [PROBE], storage: STORAGE.embedded });
  const browser = useBrowser(lab);
  const callback = () => `http://${peer.host}/callback`;
  const linkFor = async ({ caller }) =>
    `${lab.server.url}/#link=${await (await lab.server.service('identity')).createLink(caller, 'operator')}`;
  const answered = async (page, button) => {
    await page.button(button).click();
    await page.waitForURL(`${callback()}?*`);
    return new URL(page.url()).searchParams;
  };

  /** An SDK's client, which has been turned away once and now waits for the browser. */
  async function begin(sdk, options) {
    const authProvider = sdkProvider(callback());
    const transport = () => new sdk.StreamableHTTPClientTransport(new URL(`${lab.server.url}/mcp`), { authProvider });
    const connect = (by) => {
      const client = new sdk.Client({ name: 'test', version: '1' }, options);
      return client.connect(by).then(() => client);
    };
    const first = transport();
    await assert.rejects(connect(first), /Unauthorized/);
    async function tools() {
      const client = await connect(transport());
      const listed = await client.listTools().finally(() => client.close());
      return listed.tools.map(({ name }) => name);
    }
    return { kept: authProvider.kept, finish: (answer) => first.finishAuth(answer), tools };
  }

  it('signs in by a link in another tab, consents for the new SDK, and disconnects it', async () => {
    await lab.admin('PATCH', `/members/${lab.member.caller.member}`, { name: 'Test admin', email: 'admin@example.com' });
    const app = await begin(v2, { versionNegotiation: { mode: 'auto' } });
    const first = await browser.visit(app.kept.address);
    await first.shows('An app is waiting to connect');
    const page = browser.watch(await first.context().newPage());
    const served = await page.goto(await linkFor(lab.member));
    assert.match(served.headers()['content-security-policy'], /frame-ancestors 'none'/);
    for (const text of ['Desk assistant', 'Not verified', 'admin@example.com', 'A program on this computer', callback()])
      await page.shows(text);
    await page.looksRight('consent');
    await app.finish(await answered(page, 'Allow'));
    assert.ok((await app.tools()).includes('lab_read'));

    const { refresh_token } = app.kept.tokens;
    app.kept.tokens.access_token = 'expired';
    assert.ok((await app.tools()).includes('lab_read'));
    assert.notEqual(app.kept.tokens.refresh_token, refresh_token);

    await page.goto(`${lab.server.url}/#/settings/apps`);
    await page.shows('Desk assistant');
    await page.looksRight('connected-apps');
    await page.button('Disconnect').click();
    await page.getByRole('dialog').getByRole('button', { name: 'Disconnect' }).click();
    await page.shows('No connected apps');
    await assert.rejects(app.tools(), /Unauthorized/);
  });

  it('consents for the old SDK in Chinese, in the organisation that the member switches to', async () => {
    const elsewhere = await lab.server.addMember();
    for (const { client } of [lab.member, elsewhere])
      await client.request('PATCH', '/api/me', { language: 'zh-CN', name: '测试管理员' });
    await lab.admin('PATCH', '', { name: '示例公司' });
    const app = await begin({ Client, StreamableHTTPClientTransport });
    const page = await browser.visit(await linkFor(lab.member), {
      colorScheme: 'dark',
      viewport: { width: 375, height: 760 },
      locale: 'zh-CN',
    });
    await page.locator('.composer').waitFor();
    await page.request.post(`${lab.server.url}/api/sign-in`, { data: { token: (await linkFor(elsewhere)).split('=')[1] } });
    await page.goto(app.kept.address);
    await page.button('使用其他账号').click();
    await page.getByRole('menuitem', { name: '示例公司' }).click();
    await page.locator('.door-facts', { hasText: '示例公司' }).waitFor();
    await page.looksRight('consent-zh');
    await app.finish((await answered(page, '允许')).get('code'));
    assert.ok((await app.tools()).includes('lab_read'));
    assert.deepEqual(await elsewhere.client.all('/api/me/apps'), []);

    await page.goto(`${lab.server.url}/#/admin/connected-apps`);
    await page.shows('Desk assistant');
    await page.looksRight('connected-apps-admin-zh');
    await page.getByRole('link', { name: '登录设置' }).click();
    await page.button('关闭').click();
    await page.getByRole('dialog').getByRole('button', { name: '关闭' }).click();
    await page.getByRole('dialog').waitFor({ state: 'hidden' });
    await page.button('关闭').waitFor({ state: 'hidden' });
    await page.looksRight('sign-in-ways-zh');
    await assert.rejects(app.tools(), /Unauthorized/);
  });

  it('serves a client that runs in a page of another origin, and shows its name as text', async () => {
    const { url } = lab.server;
    const name = '<img src=x> Notes';
    const app = appAt(url, (await register(url, { client_name: name })).client_id);
    const page = await browser.open();
    await page.goto(app.address({ redirect_uri: callback() }));
    await page.shows(name);
    const consent = page.url();
    assert.equal((await answered(page, 'Refuse')).get('error'), 'access_denied');
    page.expects(404);
    await page.goto(consent);
    await page.shows('This request has expired');
    await page.goto(app.address({ redirect_uri: 'https://app.example/' }));
    await page.shows('has not registered');
    await page.looksRight('not-connected');

    await page.goto(app.address({ redirect_uri: callback() }));
    const { access_token, refresh_token } = await app.exchange((await answered(page, 'Allow')).get('code'));
    page.expects(401, 'CORS', 'ERR_FAILED');
    const seen = await page.evaluate(
      async ([url, client_id, access_token, refresh_token]) => {
        const headers = { 'mcp-protocol-version': '2026-07-28', 'content-type': 'application/json' };
        const challenge = (await fetch(`${url}/probe`, { headers })).headers.get('www-authenticate');
        const replies = [
          fetch(challenge.split('"')[1], { headers }),
          fetch(`${url}/.well-known/oauth-authorization-server`, { headers }),
          fetch(`${url}/oauth/register`, { method: 'POST', headers, body: JSON.stringify({ redirect_uris: [location.origin] }) }),
          fetch(`${url}/oauth/token`, {
            method: 'POST',
            body: new URLSearchParams({ grant_type: 'refresh_token', client_id, refresh_token }),
          }),
          fetch(`${url}/probe`, { headers: { authorization: `Bearer ${access_token}` } }),
          fetch(`${url}/probe`, { credentials: 'include' }),
        ];
        return Promise.all(
          replies.map((reply) =>
            reply.then(
              ({ status }) => status,
              () => 'blocked',
            ),
          ),
        );
      },
      [url, app.id, access_token, refresh_token],
    );
    assert.deepEqual(seen, [200, 200, 201, 200, 200, 'blocked']);
  });
});

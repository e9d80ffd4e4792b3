import assert from 'node:assert/strict';
import { useBrowser } from '../support/browser.js';
import { useLab } from '../support/lab.js';
import { NEWER, requestOf, useGate } from '../support/mcp-gate.js';
import { describeWith } from '../support/needs.js';

describeWith('Chromium', 'the screen for MCP clients', () => {
  const lab = useLab();
  const [{ open }, connect] = [useBrowser(lab), useGate(lab)];
  async function recipe(page, name) {
    await page.getByRole('tab', { name }).click();
    return page.getByRole('tabpanel', { name }).locator('pre').innerText();
  }

  it("gives a configuration that works, and a write's link leads to its confirmation", async () => {
    const [member, url] = [await lab.colleague(), `${lab.server.url}/mcp`];
    const page = await open('/settings/clients', { member });
    assert.equal(await recipe(page, 'Claude Code'), `claude mcp add --transport http --scope user ffai ${url}`);
    await page.looksRight('clients');
    assert.deepEqual(JSON.parse(await recipe(page, 'VS Code')), { servers: { ffai: { type: 'http', url } } });

    await page.getByText('With a key').click();
    await page.button('New key').click();
    await page.getByLabel('Name').fill('Cursor');
    await page.button('Create').click();
    await page.shows('shown only this once');
    await page.getByRole('dialog').waitFor({ state: 'hidden' });
    const { ffai } = JSON.parse(await recipe(page, 'Cursor')).mcpServers;
    assert.equal(ffai.url, url);
    await page.looksRight('clients-key');

    const client = await connect(NEWER, { member: { key: ffai.headers.Authorization.replace('Bearer ', '') } });
    const request = requestOf(await client.call('lab_write', { what: 'the minutes', whom: 'the team' }));
    await page.goto(request.url);
    await page.shows('Write the minutes for the team.');
    await page.looksRight('clients-inbox');
    await page.button('Allow').click();
    assert.deepEqual((await client.call('mcp_result', { requestId: request.id, waitSeconds: 20 })).structuredContent, {
      ok: 'write',
    });
  });

  it('fits a phone, in Chinese and in the dark', async () => {
    await lab.member.client.request('PATCH', '/api/me', { language: 'zh-CN' });
    const page = await open('/settings/clients', { colorScheme: 'dark', viewport: { width: 375, height: 800 } });
    await page.getByText('使用密钥').click();
    assert.match(await recipe(page, 'Claude Code'), /--header "Authorization: Bearer YOUR_KEY"$/);
    await page.looksRight('clients-phone');
  });
});

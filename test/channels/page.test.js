import assert from 'node:assert/strict';
import { chromium as browsers } from 'playwright-core';
import { delta, end, says, startEndpoint } from '../support/endpoint.js';
import { chromium, describeWith } from '../support/needs.js';
import { pluginFolder, tool } from '../support/plugins.js';
import { envOf, ffai, serve } from '../support/process.js';
import { STORAGE } from '../support/storage.js';
import { gate } from '../support/turns.js';

describeWith('Chromium', 'The web page', () => {
  let browser, environment, server, page, errors;
  const button = (name) => page.getByRole('button', { name, exact: true });
  const shows = (text) => page.getByText(text).first().waitFor();

  async function signIn(env) {
    server = await serve((environment = envOf(await STORAGE.embedded(), env)));
    const [link] = /http\S+#link=\S+/.exec(server.out);
    page = await browser.newPage({ timezoneId: 'Asia/Shanghai' });
    errors = [];
    page
      .on('pageerror', (error) => errors.push(error.message))
      .on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    await page.goto(link);
    return link;
  }

  async function say(text) {
    await button('Send').waitFor();
    await page.getByLabel('Message').fill(text);
    await page.keyboard.press('Enter');
  }

  before(async () => (browser = await browsers.launch({ executablePath: chromium, args: ['--disable-background-networking'] })));
  afterEach(() => server?.kill());
  after(() => browser?.close());

  it('lists commands, and asks for a connection and then goes on', async () => {
    await signIn();
    const contributes = {
      connections: { own: { title: 'the tracker', kind: 'apiKey', hosts: ['tracker.example.com'] } },
      tools: { find: tool('read', { connection: 'own' }) },
    };
    await ffai(
      environment,
      'plugin',
      'add',
      pluginFolder(
        { id: 'tracker', grants: ['fetch:tracker.example.com'], contributes },
        'export default () => ({ tools: { find: () => "Found" } });',
      ),
    );
    await button('Send').waitFor();
    const [{ id }] = await server.operator.all('/api/orgs');
    await server.operator.request('PUT', `/api/orgs/${id}/plugins/tracker`, { enabled: true });
    await say('/help');
    await shows('/meeting-minutes:');
    await say('call tracker_find');
    await shows('Connect the tracker');
    await page.getByLabel('API key').fill('plain-words-as-key');
    await button('Connect').click();
    await shows('tracker_find returned "Found"');
    assert.deepEqual(errors, []);
  });

  it('leads from the printed link to a confirmed write and a verified chain', async () => {
    const link = await signIn();
    await shows('Demo: scripted replies');
    assert.doesNotMatch(page.url(), /link=/);
    await say('Save a note: <img src=x onerror=alert(1)>');
    await shows('Save “<img src=x onerror=alert(1)>” in your notebook.');
    await page.reload();
    await button('Allow').click();
    await shows('It is saved.');
    await say('Ask me a question');
    await button('The audit chain').click();
    await shows('You answered: The audit chain');
    await button('Send').waitFor();
    await button('Audit chain').click();
    await button('Verify the chain').click();
    await shows(/Valid: all \d+ events/);
    assert.deepEqual([await page.locator('img').count(), errors], [0, []]);
    assert.equal((await (await page.request.get(`${server.url}/api/me`)).json()).member.timeZone, 'Asia/Shanghai');

    await button('Sign out').click();
    await page.getByLabel('One-time link').fill(link);
    await button('Sign in').click();
    await shows('This link has been used');
  });

  it('rejoins a running turn after a reload, stops one, and shows an error as an error', async () => {
    const [endpoint, rest] = [await startEndpoint(), gate()];
    const half = (then) => (_body, response) => (response.write(delta({ content: 'First half,' })), then);
    endpoint.script(half(rest), half(gate()), (_body, response) => void response.writeHead(401).end(), says('Back.'));
    try {
      await signIn(endpoint.env);
      await say('Go');
      await shows('First half,');
      await page.reload();
      await shows('First half,');
      rest.open(delta({ content: ' second half.' }) + end());
      await shows('15 tokens');
      await say('Again');
      await page.getByText('First half,', { exact: true }).waitFor();
      await button('Stop').click();
      await shows('Stopped.');
      await say('Once more');
      assert.match(await page.getByRole('alert').textContent(), /Tell the operator/);
      await say('And now');
      await shows('Back.');
      assert.deepEqual(await page.locator('.member, .assistant_text').allTextContents(), [
        'Go',
        'First half, second half.',
        'Again',
        'First half,',
        'Once more',
        'And now',
        'Back.',
      ]);
      assert.deepEqual(errors, []);
    } finally {
      endpoint.stop();
    }
  });
});

import assert from 'node:assert/strict';
import { useBrowser } from '../support/browser.js';
import { calling, says, startEndpoint } from '../support/endpoint.js';
import { describeWith } from '../support/needs.js';
import { envOf, serve } from '../support/process.js';
import { STORAGE } from '../support/storage.js';
import { gate } from '../support/turns.js';

describeWith('Chromium', 'A new server with nothing set', () => {
  const { visit } = useBrowser();
  let server, endpoint;
  before(async () => ([server, endpoint] = [await serve(envOf(await STORAGE.embedded())), await startEndpoint()]));
  after(() => Promise.all([server?.kill(), endpoint?.stop()]));

  it("leads from its link to an invited member's turn, in which the admin switches a plugin off", async () => {
    const [link] = /http\S+#link=\S+/.exec(server.out);
    const admin = await visit(link, { timezoneId: 'Asia/Shanghai' });
    const field = (label) => admin.getByLabel(label, { exact: true });
    await admin.button('Start').waitFor();
    assert.doesNotMatch(admin.url(), /link=/);
    await admin.looksRight('first-run');
    await admin.button('Start').click();
    await field("The organisation's name").fill('Quay');
    await field('Your name').fill('Founder');
    await field('Your email address').fill('founder@example.com');
    await admin.button('Continue').click();

    await field('Provider').click();
    await admin.locator('.ant-select-item-option', { hasText: 'Chat Completions' }).click();
    await field('Address').fill(endpoint.env.FFAI_COMPATIBLE_BASE_URL);
    await admin.getByLabel('This address is on my own').check();
    await admin.looksRight('first-run-model');
    await admin.button('Test the connection').click();
    await field('Model').fill('llama3');
    await admin.button('Use this model').click();

    await field('Email addresses').fill('buyer@example.com');
    await admin.button('Invite').click();
    const member = await visit(await admin.getByText(/#link=/).textContent());
    await admin.button('Finish').click();
    await admin.button(/Quay/).waitFor();
    assert.equal((await (await admin.request.get(`${server.url}/api/me`)).json()).member.timeZone, 'Asia/Shanghai');

    const switchedOff = gate();
    endpoint.script(calling('notebook_list'), () => switchedOff, says('The notebook is gone.'));
    await member.say('Show my notes twice');
    await member.locator('.call.good').waitFor();
    await admin.go('/admin/plugins');
    await admin.getByRole('switch', { name: /notebook/ }).click();
    await admin
      .getByRole('dialog')
      .getByRole('button', { name: /Switch/ })
      .click();
    await admin.getByRole('switch', { name: /notebook/, checked: false }).waitFor();
    await admin.getByRole('dialog').waitFor({ state: 'hidden' });
    switchedOff.open(calling('notebook_list', {}));
    await member.shows('The notebook is gone.');
    assert.match(await member.locator('.call.bad').textContent(), /notebook_list.*(Refused|Failed)/);
    assert.ok(!endpoint.requests.at(-1).tools.some((tool) => tool.function.name.startsWith('notebook')));

    await admin.button(/Quay/).click();
    await admin.getByRole('menuitem', { name: 'Sign out' }).click();
    await admin.getByLabel('One-time link').waitFor();
    await admin.looksRight('sign-in');
    admin.expects(401);
    await admin.getByLabel('One-time link').fill(link);
    await admin.button('Sign in').click();
    await admin.shows('This link has been used');
  });
});

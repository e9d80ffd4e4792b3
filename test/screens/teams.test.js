import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import sharp from 'sharp';
import { pressIn } from '../../dist/channels/teams/cards/presses.js';
import { useBrowser } from '../support/browser.js';
import { MARKUP, samples } from '../support/microsoft-cards.js';
import { shown, useTeams } from '../support/microsoft-lab.js';
import { describeWith } from '../support/needs.js';

const require = createRequire(import.meta.url);
const packaged = (name, path) => join(require.resolve(`${name}/package.json`), '..', path);

describeWith('Chromium', 'Teams in the browser', () => {
  const lab = useTeams();
  const browser = useBrowser(lab);

  it('takes an admin through the set-up, and makes the app package', async () => {
    const [{ microsoft }, { secret }] = [lab, lab.microsoft];
    await lab.switchOn('teams');
    microsoft.secret = 'another';
    const page = await browser.open('/admin/teams', { viewport: { width: 1360, height: 1400 } });
    const states = () => page.locator('.section .badge').allInnerTexts();
    await page.shows('Microsoft gave the bot no token: AADSTS7000215.');
    assert.deepEqual(await states(), ['To do', 'To do', 'To do', 'Done', 'To do', 'To do']);
    await page.looksRight('teams-to-do');

    await page.getByLabel('Name in Teams').fill('R&D "助手"');
    const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Download the app package').click()]);
    const files = unzipSync(readFileSync(await download.path()));
    const { id, name, bots, icons } = JSON.parse(Buffer.from(files['manifest.json']));
    assert.deepEqual([id, bots[0].botId, name.short], [microsoft.appId, microsoft.appId, 'R&D "助手"']);
    assert.ok(bots[0].commandLists[0].commands.some(({ title }) => title === '/help'));
    const [color, outline] = await Promise.all(
      [icons.color, icons.outline].map((icon) => sharp(files[icon]).raw().toBuffer({ resolveWithObject: true })),
    );
    assert.deepEqual(
      [color, outline].flatMap(({ info }) => [info.width, info.height]),
      [192, 192, 32, 32],
    );
    const pixels = Array.from({ length: 32 * 32 }, (_, index) => outline.data.subarray(index * 4, index * 4 + 4));
    assert.deepEqual(
      new Set(pixels.map((pixel) => (pixel[3] === 0 ? 'clear' : pixel.subarray(0, 3).join()))),
      new Set(['clear', '255,255,255']),
    );

    microsoft.secret = secret;
    const me = await lab.inTeams(lab.member, await lab.bind());
    lab.model.script('Hello.');
    await me.say('Hello');
    await shown(me.chat, /Hello/);
    await page.button('Check again').click();
    await page.shows(/Teams last called on .*\d/);
    assert.deepEqual(await states(), ['Done', 'To do', 'Done', 'Done', 'Done', 'Done']);
    assert.deepEqual(await page.locator('.figure strong').allInnerTexts(), ['1', '1', '1', '1']);

    await lab.member.client.request('PATCH', '/api/me', { language: 'zh-CN' });
    const narrow = await browser.open('/admin/teams', {
      colorScheme: 'dark',
      locale: 'zh-CN',
      viewport: { width: 375, height: 1700 },
    });
    await narrow.shows('已有私聊');
    await narrow.looksRight('teams-zh');
  });

  it("draws our cards with Microsoft's renderer: words stay words, nothing is fetched, and forms come back typed", async () => {
    const page = await browser.visit('about:blank', { viewport: { width: 1500, height: 1500 } });
    const fetched = [];
    await page.route('**', (route) => (fetched.push(route.request().url()), route.abort()));
    await page.setContent('<body style="columns: 3 460px; font-family: sans-serif; background: #f0f0f0"></body>');
    await page.addStyleTag({ path: packaged('adaptivecards', 'dist/adaptivecards.css') });
    await page.addScriptTag({ path: packaged('adaptivecards', 'dist/adaptivecards.min.js') });
    await page.addScriptTag({ path: packaged('marked', 'lib/marked.umd.js') });
    const faults = await page.evaluate((cards) => {
      const { AdaptiveCard, SerializationContext } = window.AdaptiveCards;
      AdaptiveCard.onProcessMarkdown = (text, result) =>
        Object.assign(result, { outputHtml: window.marked.parse(text), didProcess: true });
      return Object.entries(JSON.parse(cards)).flatMap(([id, json]) => {
        const [card, context] = [new AdaptiveCard(), new SerializationContext()];
        card.onExecuteAction = ({ data }) => (window.pressed = data);
        card.parse(json, context);
        const frame = Object.assign(document.createElement('div'), {
          id,
          style: 'break-inside: avoid; margin-bottom: 16px; background: white',
        });
        document.body.appendChild(frame).append(card.render());
        const events = Array.from({ length: context.eventCount }, (_, index) => context.getEventAt(index));
        return [...events, ...card.validateProperties().validationEvents].map(({ message }) => `${id}: ${message}`);
      });
    }, JSON.stringify(samples()));
    assert.deepEqual(faults, []);
    const timesOn = async (id) => (await page.locator(id).innerText()).replaceAll('\u200b', '').split(MARKUP).length - 1;
    assert.deepEqual([await timesOn('#question'), await timesOn('#record')], [5, 2]);
    await page.shows('You have 12.0 days left.');
    const pressed = async () => pressIn(await page.evaluate(() => window.pressed))?.press.context;

    const record = page.locator('#record');
    await record.getByRole('button', { name: 'Cancel' }).click();
    await record.getByRole('button', { name: 'Cancel' }).last().click();
    assert.equal(await pressed(), undefined);
    await record.getByRole('textbox').fill('Ordered twice');
    await record.getByRole('button', { name: 'Cancel' }).last().click();
    assert.deepEqual(await pressed(), { reason: 'Ordered twice' });

    await page.getByLabel('Days').fill('3');
    await page.getByLabel('Note').fill('');
    for (const label of ['Study', 'Sales, north', 'Paid']) await page.getByText(label, { exact: true }).click();
    await page.button('Send').click();
    const leave = { day: '2027-01-04', days: 3, kind: ['Study'], cover: ['Sales, north'], paid: false, year: 2027 };
    assert.deepEqual(await pressed(), { leave, note: '' });
    assert.deepEqual(fetched, []);
    if (process.env.FFAI_TEST_SHOTS)
      await page.screenshot({ path: join(process.env.FFAI_TEST_SHOTS, 'cards.png'), fullPage: true });
  });
});

import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pressIn } from '../../dist/channels/teams/cards/presses.js';
import { useBrowser } from '../support/browser.js';
import { useLab } from '../support/lab.js';
import { MARKUP, samples } from '../support/microsoft-cards.js';
import { describeWith } from '../support/needs.js';

const require = createRequire(import.meta.url);
const packaged = (name, path) => join(require.resolve(`${name}/package.json`), '..', path);

describeWith('Chromium', 'Teams in the browser', () => {
  const lab = useLab();
  const browser = useBrowser(lab);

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
      AdaptiveCard.onProcessMarkdown = (text, result) => Object.assign(result, { outputHtml: window.marked.parse(text), didProcess: true });
      return Object.entries(JSON.parse(cards)).flatMap(([id, json]) => {
        const [card, context] = [new AdaptiveCard(), new SerializationContext()];
        card.onExecuteAction = ({ data }) => (window.pressed = data);
        card.parse(json, context);
        const frame = Object.assign(document.createElement('div'), { id, style: 'break-inside: avoid; margin-bottom: 16px; background: white' });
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
    if (process.env.FFAI_TEST_SHOTS) await page.screenshot({ path: join(process.env.FFAI_TEST_SHOTS, 'cards.png'), fullPage: true });
  });
});

import assert from 'node:assert/strict';
import OpenAI from 'openai';
import sharp from 'sharp';
import { useBrowser } from '../support/browser.js';
import { describeWith } from '../support/needs.js';
import { tool } from '../support/plugins.js';
import { MODELS, useVendors } from '../support/vendors.js';

const ARCHIVE = Buffer.concat([Buffer.from('1f8b08', 'hex'), Buffer.alloc(600)]);
const picture = () =>
  sharp({ create: { width: 640, height: 300, channels: 3, background: 'teal' } })
    .png()
    .toBuffer();

const maker = {
  manifest: { id: 'maker', uses: ['files'], contributes: { tools: { make: tool('read') } } },
  factory: ({ files }) => ({
    tools: { make: async ({ name }, call) => files.give(call, name, name.endsWith('.png') ? await picture() : ARCHIVE) },
  }),
};

describe('Files that a tool gives', () => {
  const lab = useVendors({ plugins: [maker] });
  const make = (...names) => lab.vendors.script(names.map((name) => ({ name: 'maker_make', input: { name } })));
  const lastSent = () => JSON.stringify(lab.vendors.requests.at(-1).body);
  const download = ({ id }, { key }) =>
    fetch(`${lab.server.url}/api/files/${id}`, { headers: { authorization: `Bearer ${key}` } });

  for (const [vendor, result, image] of [
    ['anthropic', '"type":"tool_result"', '"type":"image"'],
    ['openai', '"type":"function_call_output"', '"type":"input_image"'],
    ['gemini', '"role":"tool"', '"type":"image_url"'],
    ['qwen', '"role":"tool"', '"type":"image_url"'],
    ['azure', '"role":"tool"', '"type":"image_url"'],
  ])
    it(`reach a vision model of ${vendor} after the results of all parallel calls`, async () => {
      await lab.define(vendor, { can: { vision: true } });
      make('a.png', 'b.png');
      const { subtype } = await lab.session.say('Draw.', { model: MODELS[vendor] });
      assert.deepEqual([subtype, lab.vendors.refusals], ['end_turn', []]);
      assert.deepEqual(lastSent().match(new RegExp(`${result}|${image}`, 'g')), [result, result, image, image]);
      assert.match(lastSent(), /output of maker_make/);
      assert.doesNotMatch(lastSent(), /The member attached/);
    });

  it('are downloads for the member alone, also when no model can read them', async () => {
    make('logs.gz');
    const turn = await lab.session.say();
    const { files } = turn.of('tool_result')[0];
    assert.deepEqual(files, [{ id: files[0].id, name: 'logs.gz', mediaType: 'application/octet-stream', size: ARCHIVE.length }]);
    assert.equal(turn.subtype, 'end_turn');
    assert.match(lastSent(), /No model can read this file/);
    assert.deepEqual(Buffer.from(await (await download(files[0], lab.member)).arrayBuffer()), ARCHIVE);
    for (const other of [await lab.colleague('admin'), await lab.server.addMember()])
      assert.equal((await download(files[0], other)).status, 404);
  });

  it('are dropped when a hook changes the output', async () => {
    lab.hooks.after = () => ({ output: 'Withheld.' });
    make('a.png');
    const [result] = (await lab.session.say()).of('tool_result');
    assert.deepEqual([result.output, result.files], ['Withheld.', undefined]);
    assert.doesNotMatch(lastSent(), /"type":"image"/);
    assert.doesNotMatch(JSON.stringify(await lab.session.messages()), /mediaType/);
  });

  it('are linked in a reply of the compatible API', async () => {
    make('logs.gz');
    const client = new OpenAI({ baseURL: `${lab.server.url}/v1`, apiKey: lab.member.key });
    const { choices, ffai } = await client.chat.completions.create({
      model: 'auto',
      messages: [{ role: 'user', content: 'Go.' }],
    });
    assert.equal(choices[0].message.content, `Done.\n\nlogs.gz: ${lab.server.url}/api/files/${ffai.files[0].id}`);
  });

  describeWith('Chromium', 'in the workbench', () => {
    const browser = useBrowser(lab);

    it('are shown under their call, live and from storage, and never as a message', async () => {
      const page = await browser.open();
      make('chart.png', 'logs.gz');
      await page.say('Chart the week.');
      for (const name of ['given-files', 'given-files-stored']) {
        await page.shows('Done.');
        const image = page.locator('.call + .given').getByRole('img', { name: 'chart.png' });
        assert.equal(await image.evaluate((shown) => shown.decode().then(() => shown.naturalWidth)), 640);
        assert.equal(await page.getByRole('link', { name: /logs\.gz/ }).getAttribute('download'), 'logs.gz');
        assert.deepEqual(await page.locator('.bubble').allTextContents(), ['Chart the week.']);
        assert.equal(await page.getByText('These files are output').count(), 0);
        await page.looksRight(name);
        if (name === 'given-files') await page.setViewportSize({ width: 375, height: 740 }).then(() => page.reload());
      }
    });
  });
});

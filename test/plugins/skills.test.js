import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { calls, useLab } from '../support/lab.js';
import { corpus, describeWith } from '../support/needs.js';
import { tool } from '../support/plugins.js';

const skill = (name, fields = '', body = 'Do it well.') =>
  `---\nname: ${name}\ndescription: About ${name}.\n${fields}\n---\n${body}`;
const zip = (files) =>
  zipSync(
    Object.fromEntries(Object.entries(files).map(([path, text]) => [path, typeof text === 'string' ? strToU8(text) : text])),
  );

describe('Skills, commands and large tool sets', () => {
  const tools = {
    ...Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`t${n}`, tool()])),
    invoice: tool('write', { description: 'Cancel invoices. 作废发票。', exposure: 'deferred' }),
  };
  const commands = {
    open: { description: 'Opens.' },
    beta: { description: 'Tries.', availability: { allOf: [{ flag: 'beta' }] } },
  };
  const many = {
    use: 'off',
    manifest: { id: 'many', contributes: { tools, commands } },
    factory: () => ({
      tools: Object.fromEntries(Object.keys(tools).map((name) => [name, () => name])),
      commands: { open: () => 'Open.', beta: () => 'Beta.' },
    }),
  };
  const lab = useLab({ plugins: [many] });
  async function upload(body) {
    const response = await lab.fetch('/skills', { method: 'POST', body });
    return { status: response.status, ...(await response.json()) };
  }
  async function run(...list) {
    lab.model.script(...list.map((call) => calls(call)), 'Done.');
    return (await lab.newSession().edit()).outputs;
  }
  const load = async (name, file) => (await run(['skills_load', { name, file }]))[0];
  const prompt = () => JSON.stringify(lab.model.requests.at(-1).system);

  describeWith('the corpus', 'Published skills', () => {
    it('all load, also with a BOM, CRLF or another letter case', async () => {
      const root = join(corpus, 'skills');
      const names = readdirSync(root).filter((name) => !name.includes('.'));
      assert.equal(names.length, 17);
      for (const folder of names) {
        const text = readFileSync(
          join(
            root,
            folder,
            readdirSync(join(root, folder)).find((file) => /^skill\.md/i.test(file)),
          ),
          'utf8',
        );
        const seen = [];
        for (const body of [
          zip({ [`${folder}/SKILL.md`]: text }),
          zip({ [`${folder}/Skill.MD`]: `\uFEFF${text.replace(/\r?\n/g, '\r\n')}` }),
        ]) {
          const saved = await upload(body);
          assert.ok(saved.name, `${folder}: ${JSON.stringify(saved)}`);
          const [{ description, body: instructions }] = (await lab.admin('GET', `/skills/${saved.name}`)).versions;
          seen.push({ name: saved.name, description, instructions });
        }
        assert.deepEqual(seen[1], seen[0]);
        assert.ok(seen[0].instructions.length > 0);
      }
    });
  });

  it('put a description in the prompt, load the rest through a tool, and keep versions', async () => {
    await upload(zip({ 'SKILL.md': skill('audit', 'whenToUse: At year end.'), 'notes/a.md': 'Note A.' }));
    assert.equal((await load('audit')).instructions, 'Do it well.');
    assert.match(prompt(), /audit: About audit\..*At year end/);
    assert.doesNotMatch(prompt(), /Do it well/);
    assert.equal((await load('audit', 'notes/a.md')).text, 'Note A.');
    await upload(skill('audit', '', 'Do it fast.'));
    assert.equal((await load('audit')).instructions, 'Do it fast.');
    await lab.admin('POST', '/skills/audit/restore', { version: 1 });
    assert.equal((await load('audit', 'notes/a.md')).text, 'Note A.');
  });

  it("keep a member's own to that member", async () => {
    const { key, client } = await lab.colleague();
    await fetch(`${lab.server.url}/api/me/skills`, {
      method: 'POST',
      headers: { authorization: `Bearer ${key}` },
      body: skill('mine'),
    });
    assert.ok((await client.all('/api/me/skills')).some(({ name }) => name === 'mine'));
    assert.match(JSON.stringify(await load('mine')), /not_found/);
  });

  it('refuse a zip that escapes its folder or unpacks past 50 MB', async () => {
    assert.match(JSON.stringify(await upload(zip({ 'SKILL.md': skill('a'), '../b': 'x' }))), /outside its folder/);
    assert.equal((await upload(zip({ 'SKILL.md': skill('a'), big: new Uint8Array(51 * 2 ** 20) }))).status, 413);
  });

  it('narrow the tools, and never widen them', async () => {
    await upload(skill('narrow', 'allowed-tools: lab_remote lab_destroy'));
    await run(['skills_load', { name: 'narrow' }], 'read', 'remote', 'destroy');
    assert.deepEqual(
      lab.ran.map(({ name }) => name),
      ['remote'],
    );
  });

  it('give /help, /reset and /NAME, for what is available', async () => {
    await lab.admin('PUT', '/plugins/many', { enabled: true });
    await upload(skill('greet', '', 'Greet $ARGUMENTS warmly.'));
    await upload(skill('quiet', 'user-invocable: false'));
    await upload(skill('needy', 'requires: [nothing_here]'));
    const { text } = await lab.session.say('/help');
    for (const name of ['help', 'reset', 'open', 'greet']) assert.ok(text.includes(`/${name}:`), text);
    assert.doesNotMatch(text, /beta|quiet|needy/);
    assert.match((await lab.session.say('/beta')).text, /There is no command/);
    lab.model.script('Hello.', 'Who?');
    await lab.session.say('/greet the team');
    assert.match(JSON.stringify(lab.model.requests[0].messages), /Greet the team warmly/);
    await lab.session.say('/reset');
    await lab.session.say('Again.');
    assert.doesNotMatch(JSON.stringify(lab.model.requests[1].messages), /team/);
    await lab.session.assertSound();
  });

  it('show 40 tools at most, and find the others in English and Chinese with the prompt unchanged', async () => {
    await run();
    assert.ok(lab.model.requests[0].tools.filter(({ name }) => !name.startsWith('lab_')).length <= 20);
    await lab.admin('PUT', '/plugins/many', { enabled: true });
    const outputs = await run(
      ['tools_search', { query: 'cancelling an invoice' }],
      ['tools_search', { query: '我要作废一张发票' }],
      ['tools_call', { name: 'many_invoice', input: {} }],
      'many_t59',
    );
    assert.deepEqual(
      [outputs[0].tools[0].name, outputs[1].tools[0].name, outputs[2], outputs[3]],
      ['many_invoice', 'many_invoice', 'invoice', 't59'],
    );
    const [first, last] = [lab.model.requests[0], lab.model.requests.at(-1)];
    assert.equal(first.tools.length, 40);
    assert.deepEqual([last.system, last.tools], [first.system, first.tools]);
    lab.model.script(calls(['tools_call', { name: 'many_invoice', input: {} }]));
    assert.ok((await lab.session.say()).result.requestId);
  });
});

import assert from 'node:assert/strict';
import { existsSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { calls, useLab } from '../support/lab.js';
import { addFixture, runSuite } from '../support/mcp-gate-conformance.js';
import { NEWER, OLDER, codeOf, requestOf, textOf, useGate } from '../support/mcp-gate.js';
import { stopUpstreams } from '../support/mcp-upstream.js';
import { newFolder } from '../support/storage.js';

const entryOf = (name) => join(import.meta.dirname, `../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);

describe('/mcp as a gateway', () => {
  const lab = useLab({ env: { FFAI_EGRESS_ALLOW: '127.0.0.1' } });
  const connect = useGate(lab);
  afterEach(stopUpstreams);

  async function add(name, reads, ...args) {
    const definition = { command: process.execPath, args: [entryOf(name), ...args] };
    await lab.server.operator.request('PUT', `/api/orgs/${lab.member.caller.org}/mcp-servers/${name}`, definition);
    await lab.admin('PATCH', `/mcp-servers/${name}/tools`, {
      tools: reads.map((tool) => ({ name: `mcp__${name}__${tool}`, effect: 'read' })),
    });
  }

  it("carries server-everything's text, images, structured output, progress and errors", async () => {
    await add('everything', ['echo', 'get-tiny-image', 'get-structured-content', 'trigger-long-running-operation']);
    for (const revision of [OLDER, NEWER]) {
      const client = await connect(revision);
      const call = (tool, ...rest) => client.call(`mcp__everything__${tool}`, ...rest);
      const listed = new Map((await client.listTools()).tools.map((tool) => [tool.name.replace('mcp__everything__', ''), tool]));
      assert.deepEqual(
        [listed.get('echo').annotations.readOnlyHint, listed.get('get-sum').annotations.destructiveHint],
        [true, true],
      );
      assert.ok(listed.get('get-structured-content').outputSchema.properties.temperature);

      assert.equal(textOf(await call('echo', { message: '你好' })), 'Echo: 你好');
      const image = (await call('get-tiny-image')).content.find(({ type }) => type === 'image');
      assert.equal(Buffer.from(image.data, 'base64').toString('latin1', 1, 4), 'PNG');
      assert.equal(
        typeof (await call('get-structured-content', { location: 'Chicago' })).structuredContent.temperature,
        'number',
      );
      const steps = [];
      await call(
        'trigger-long-running-operation',
        { duration: 0.2, steps: 4 },
        { onprogress: ({ progress }) => steps.push(progress) },
      );
      assert.deepEqual(steps.slice(0, 2), [25, 50]);
      assert.equal(codeOf(await call('echo', { message: 1 })), 'invalid_arguments');
    }

    // The agent's own model reads an upstream's result as it would in any conversation.
    lab.model.script(calls('mcp__everything__get-tiny-image'), 'A logo.');
    assert.deepEqual((await (await connect(NEWER)).call('mcp_agent', { task: 'Look.' })).structuredContent, {
      answer: 'A logo.',
    });
    const result = lab.model.requests[1].messages.flatMap(({ content }) => content).find(({ type }) => type === 'tool_result');
    assert.equal(JSON.parse(result.content).files?.length, 1, result.content.slice(0, 200));
  });

  it('reads with server-filesystem, and writes only once the member has confirmed', async () => {
    const folder = realpathSync(newFolder());
    writeFileSync(join(folder, 'plan.txt'), 'Ship it.');
    await add('filesystem', ['read_text_file'], folder);
    for (const revision of [OLDER, NEWER]) {
      const path = join(folder, `${revision}.txt`);
      const replies = [{ action: 'cancel' }, { action: 'accept', content: { decision: 'allow' } }];
      const client = await connect(revision, { elicit: () => replies.shift() });
      await client.listTools();
      const read = (name) => client.call('mcp__filesystem__read_text_file', { path: join(folder, name) });
      assert.deepEqual((await read('plan.txt')).structuredContent, { content: 'Ship it.' });
      const missing = await read('none.txt');
      assert.deepEqual([missing.isError, /ENOENT/.test(textOf(missing))], [true, true]);

      const { id: requestId } = requestOf(await client.call('mcp__filesystem__write_file', { path, content: 'Shipped.' }));
      assert.equal(existsSync(path), false);
      assert.match(textOf(await client.call('mcp_result', { requestId })), /^Successfully wrote/);
      assert.equal(readFileSync(path, 'utf8'), 'Shipped.');
    }
  });

  describe('the conformance suite', () => {
    it('passes on both revisions, but for what the guide lists', async () => {
      const guide = readFileSync(join(import.meta.dirname, '../../docs/integrators.md'), 'utf8');
      const firstCells = /^### Conformance$[^#]*/m
        .exec(guide)[0]
        .match(/^\| `[^|]*/gm)
        .join();
      const listed = [...firstCells.matchAll(/`(.*?)`/g)].map(([, name]) => new RegExp(`^${name.replace('*', '.*')}$`));
      const [unexpected, unused, passed] = [[], new Set(listed), []];
      await addFixture(lab);
      for (const revision of [OLDER, NEWER]) {
        const scenarios = [...(await runSuite(lab, revision))];
        const isBad = ({ status }) => status === 'FAILURE' || status === 'WARNING';
        for (const [name, checks] of scenarios)
          for (const { id, errorMessage } of checks.filter(isBad)) {
            const excuse = listed.find((pattern) => pattern.test(name) || pattern.test(id));
            if (excuse) unused.delete(excuse);
            else unexpected.push(`${revision} ${name} ${id}: ${errorMessage}`);
          }
        const good = scenarios.filter(([, checks]) => !checks.some(isBad) && checks.some(({ status }) => status === 'SUCCESS'));
        passed.push(`${good.length} of ${scenarios.length}`);
      }
      assert.deepEqual([unexpected, [...unused]], [[], []]);
      assert.deepEqual(guide.match(/\d+ of \d+/g), passed);
    }).timeout(180_000);
  });
});

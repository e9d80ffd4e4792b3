import assert from 'node:assert/strict';
import { calls, useLab } from '../support/lab.js';
import { bareUpstream, stopUpstreams } from '../support/mcp-upstream.js';

describe('MCP client', () => {
  const lab = useLab({ env: { FFAI_EGRESS_ALLOW: '127.0.0.1' } });
  afterEach(stopUpstreams);

  it('confirms and runs a new tool', async () => {
    const up = await bareUpstream();
    assert.deepEqual((await lab.admin('PUT', '/mcp-servers/up', { url: up.url })).tools, ['mcp__up__echo']);
    lab.model.script(calls(['mcp__up__echo', { a: 1 }]), 'Done.');
    const { outputs } = await lab.session.answer(await lab.session.say());
    assert.deepEqual(outputs, ['echo {"a":1}']);
  });
});

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describeWith } from '../support/needs.js';
import { envOf, serve } from '../support/process.js';
import { anyStorage } from '../support/storage.js';

const ROOT = join(import.meta.dirname, '../..');
const run = promisify(execFile);
const blocksIn = (page) =>
  [...readFileSync(join(ROOT, 'docs', page), 'utf8').matchAll(/^```\w+\n([^]*?)^```/gm)].map(([, code]) => code);

describeWith('jq', "The API page's commands", () => {
  it('lead to a confirmed write and a valid chain', async () => {
    const env = envOf(await anyStorage());
    const server = await serve(env);
    const { stdout } = await run('bash', ['-ec', blocksIn('api.md')[0]], { env: { ...env, FFAI_URL: server.url } }).finally(
      server.kill,
    );
    assert.match(stdout, /"subtype":"end_turn".*It is saved.*"valid":true/);
  });
});

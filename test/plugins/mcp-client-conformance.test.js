// The official suite plays the server. For each scenario it runs curl, which has a new organisation use that server.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { parse } from 'yaml';
import { PROGRAM, SUITE } from '../support/conformance.js';
import { useLab } from '../support/lab.js';
import { listen, signIn, stopUpstreams } from '../support/mcp-upstream.js';
import { describeWith } from '../support/needs.js';
import { newFolder } from '../support/storage.js';
import { until } from '../support/turns.js';

/** The checks that are not met. docs/mcp-servers.md gives the reasons. */
const UNMET = { '2025-11-25': [], '2026-07-28': ['http-custom-headers sep-2243-client-omit-null'] };

const sample = ({ properties = {}, required = [] }) =>
  Object.fromEntries(required.map((name) => [name, { string: 'text', boolean: true, object: {} }[properties[name].type] ?? 1]));

describeWith('jq', 'The MCP client against the conformance suite', () => {
  const lab = useLab({ env: { FFAI_EGRESS_ALLOW: 'localhost,127.0.0.1' } });
  after(stopUpstreams);

  async function play(member, scenario, url, context) {
    const admin = (method, path, body) => lab.as(member)(method, `/mcp-servers/up${path}`, body);
    // The suite knows one address for a client's metadata document.
    const clientId = scenario === 'auth/basic-cimd' ? 'https://conformance-test.local/client-metadata.json' : context.client_id;
    const auth = scenario.startsWith('auth/') ? { kind: 'oauth', clientId, secret: context.client_secret } : undefined;
    let server = await admin('PUT', '', { url, auth });
    for (let tries = 0; server.health.state === 'needs_sign_in' && tries < 2; tries++) {
      if ((await signIn(lab, member, 'up')).status !== 303) return;
      server = await admin('POST', '/test');
    }
    if (server.tools.length === 0) return;
    await admin('PATCH', '/tools', { tools: server.tools.map((name) => ({ name, effect: 'read' })) });
    const [tools, turns] = await Promise.all(['tools', 'turns'].map((name) => lab.server.service(name)));
    const offered = (await tools.list(member.caller, 'api')).filter(({ executor }) => executor === 'mcp');
    const planned = context.toolCalls?.map(({ name, arguments: input }) => [`mcp__up__${name}`, input]);
    const inputOf = ({ name, input }) =>
      name.endsWith('_echo') && input.properties?.schema
        ? { schema: offered.find((other) => other.name !== name).input }
        : sample(input);
    for (const [name, input] of planned ?? offered.map((tool) => [tool.name, inputOf(tool)])) {
      const called = await tools.call({ caller: member.caller, channel: 'api', name, input });
      let { request } = called;
      const { sessionId } = called;
      if (request?.ask.kind === 'connect') {
        await signIn(lab, member, 'up');
        await until(async () => (await member.client.audit(sessionId)).some(({ type }) => type === 'tool.outcome'));
      }
      while (request?.ask.kind === 'question') {
        const answer = { text: request.ask.options.find((option) => option === 'Use the default') ?? request.ask.options[0] };
        ({ request } = await (await turns.answer({ caller: member.caller, sessionId, requestId: request.id, answer })).done);
      }
    }
  }

  for (const revision of ['2025-11-25', '2026-07-28'])
    it(`passes the scenarios that ${revision} requires`, async function () {
      this.timeout(180_000);
      const folder = newFolder();
      const { client } = parse(readFileSync(join(SUITE, `requirements/${revision}.yaml`), 'utf8'));
      const required = [...client, 'json-schema-2020-12-preservation'];
      const driver = await listen(async (request, response) => {
        const { scenario, context } = Object.fromEntries(new URLSearchParams(await text(request)));
        if (!required.includes(scenario)) return response.end();
        const member = await lab.server.addMember();
        // Several scenarios are met by refusing the server. Their checks are the judge.
        await play(member, scenario, request.headers.referer, JSON.parse(context || '{}')).catch(() => {});
        // A scenario ends only when its connections have.
        await lab
          .as(member)('DELETE', '/mcp-servers/up')
          .catch(() => {});
        response.end();
      });
      const fields = ['scenario', 'context'].map((name) => `--data-urlencode "${name}=$MCP_CONFORMANCE_${name.toUpperCase()}"`);
      const command = `curl -s --noproxy 127.0.0.1 ${driver.url} ${fields.join(' ')} --referer`;
      const args = ['client', '--command', command, '--requirements', revision, '--timeout', '120000', '-o', folder];
      const printed = await new Promise((resolve) =>
        execFile(process.execPath, [...PROGRAM, ...args], (_error, out, err) => resolve(out + err)),
      );

      const files = readdirSync(folder, { recursive: true }).filter((path) => path.endsWith('checks.json'));
      const unmet = required.flatMap((scenario) => {
        const file = files.find((path) => path.replace(/-\d{4}-\d\d-\d\dT.*/, '') === scenario);
        assert.ok(file, `${scenario} did not run: ${printed.slice(-2000)}`);
        const checks = JSON.parse(readFileSync(join(folder, file), 'utf8'));
        assert.ok(
          checks.some(({ status }) => status === 'SUCCESS'),
          `${scenario} checked nothing.`,
        );
        return checks.filter(({ status }) => ['FAILURE', 'WARNING'].includes(status)).map(({ id }) => `${scenario} ${id}`);
      });
      assert.deepEqual(unmet, UNMET[revision]);
    });
});

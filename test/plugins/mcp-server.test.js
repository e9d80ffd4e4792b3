import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request } from 'node:http';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { calls, useLab } from '../support/lab.js';
import { NEWER, OLDER, codeOf, postCall, requestOf, textOf, useGate } from '../support/mcp-gate.js';
import { describeWith } from '../support/needs.js';
import { freePort } from '../support/postgres.js';
import { gate, sessionOf, until } from '../support/turns.js';

const read = { description: 'For tests.', effect: 'read' };
const shapes = {
  manifest: {
    id: 'shapes',
    contributes: {
      tools: {
        list: {
          ...read,
          input: { type: 'object', properties: { any: true } },
          output: { type: 'array', items: { type: 'integer' } },
        },
        login: { ...read, input: { type: 'object' } },
      },
    },
  },
  factory: () => ({
    tools: {
      list: () => [1, 2],
      login: (_input, call) =>
        call.resumed?.answer ?? call.suspend({ kind: 'connect', connection: 'crm', title: 'The CRM', method: 'apiKey' }),
    },
  }),
};

const accept = (content) => ({ action: 'accept', content });
const ALLOW = accept({ decision: 'allow' });
const INPUT = { what: 'a note', whom: 'the team' };

describe('the MCP server', () => {
  const lab = useLab({ plugins: [shapes] });
  const connect = useGate(lab);
  const inbox = (member = lab.member) => member.client.all('/api/requests');
  const answer = (id, body = { decision: 'allow' }) => lab.member.client.request('POST', `/api/requests/${id}/answer`, body);
  const post = (params, headers, member = lab.member) => postCall(lab.server.url, member, params, headers);
  const auditOf = async (type) =>
    (await lab.sql('select event from events where org = $1 and type = $2 order by at, seq', [lab.member.caller.org, type])).map(
      ({ event }) => JSON.parse(event),
    );

  for (const revision of [OLDER, NEWER])
    describe(`at ${revision}`, () => {
      it("lists just this member's tools, as they stand now", async () => {
        const member = await lab.colleague();
        const client = await connect(revision, { member });
        const { tools, cacheScope } = await client.listTools();
        const tool = (name) => tools.find((candidate) => candidate.name === name);
        if (revision === NEWER) assert.deepEqual([client.getNegotiatedProtocolVersion(), cacheScope], [NEWER, 'private']);
        assert.deepEqual(['lab_guarded', 'ask_user', 'todos_write'].filter(tool), []);
        assert.deepEqual(
          ['lab_read', 'lab_remote', 'lab_write', 'lab_destroy', 'mcp_agent'].map((name) =>
            Object.values(tool(name).annotations),
          ),
          [
            [true, false, false],
            [true, false, true],
            [false, false, false],
            [false, true, false],
            [false, true, true],
          ],
        );
        assert.deepEqual(tool('lab_typed').outputSchema, { type: 'object', required: ['total'] });
        assert.deepEqual((await client.call('shapes_list')).structuredContent, { result: [1, 2] });

        await lab.admin('POST', '/rules', { effect: 'revoke', rule: 'lab_read' });
        for (const name of ['lab_read', 'lab_guarded', 'ask_user', 'no_such'])
          await assert.rejects(client.call(name), { code: -32602 });
        assert.ok(!(await (await connect(revision, { member })).listTools()).tools.some(({ name }) => name === 'lab_read'));
        assert.deepEqual(lab.ran, []);
        assert.equal((await auditOf('tool.verdict')).length, 4);
      });

      it("passes a call through the pipeline, with progress, and audits it under the client's name", async () => {
        const client = await connect(revision, { name: '编辑器 Editor' });
        await client.listTools();
        lab.hooks.first = ({ input }) => ({ input: { order: { count: input.order.count + 1 } } });
        lab.tools.typed = ({ order }, call) => (
          call.progress('Half.', 0.5),
          call.progress('Still.', 0.5),
          { total: order.count }
        );
        const seen = [];
        const result = await client.call('lab_typed', { order: { count: 2 } }, { onprogress: (step) => seen.push(step) });
        assert.deepEqual([result.structuredContent, textOf(result)], [{ total: 3 }, '{"total":3}']);
        assert.deepEqual(seen[0], { progress: 50, total: 100, message: 'Half.' });
        assert.ok(seen[1].progress > 50);
        const [{ payload, chain }] = await auditOf('tool.intent');
        assert.deepEqual([payload.client, payload.tool], ['编辑器 Editor', 'lab_typed']);
        assert.equal((await lab.member.client.verify(chain.id ?? chain.split(':').at(-1))).valid, true);

        const invalid = await client.call('lab_typed', { order: { count: 0 } });
        assert.deepEqual([invalid.isError, codeOf(invalid)], [true, 'invalid_arguments']);
        assert.match(textOf(await client.call('lab_read', { id: 2 ** 60 })), /too large to keep exactly/);
        assert.equal(lab.ran.length, 1);
      });

      it('cancels a call', async () => {
        const [client, began, controller] = [await connect(revision), gate(), new AbortController()];
        lab.tools.read = (_input, { signal }) => (began.open(signal), once(signal, 'abort'));
        const call = client.call('lab_read', {}, { signal: controller.signal });
        const signal = await began;
        controller.abort();
        await assert.rejects(call);
        await until(() => signal.aborted);
      });

      it('asks in the client, and then runs the write once', async () => {
        const asked = [];
        const client = await connect(revision, { elicit: ({ message }) => (asked.push([message, lab.ran.length]), ALLOW) });
        assert.deepEqual((await client.call('lab_write', INPUT)).structuredContent, { ok: 'write' });
        const message = `Write a note for the team.\nlab_write runs once, with exactly these arguments:\n${JSON.stringify(INPUT, null, 2)}`;
        assert.deepEqual([asked, lab.ran, await inbox()], [[[message, 0]], [{ name: 'write', input: INPUT }], []]);
        const [{ payload }] = await auditOf('tool.intent');
        assert.deepEqual([payload.confirmed, payload.client], [true, 'Test client']);
      });

      it('runs nothing that is denied, declined or dismissed, or too long to show', async () => {
        const replies = [accept({ decision: 'deny' }), { action: 'decline' }, { action: 'cancel' }];
        const client = await connect(revision, { elicit: () => replies.shift() ?? ALLOW });
        for (let n = 0; n < 2; n++) assert.equal(codeOf(await client.call('lab_write', INPUT)), 'denied_by_member');
        const waiting = [await client.call('lab_write', INPUT), await client.call('lab_write', { what: 'x'.repeat(5000) })];
        assert.deepEqual(
          waiting.map((result) => requestOf(result).id),
          (await inbox()).map(({ id }) => id),
        );
        assert.deepEqual(lab.ran, []);
      });

      it('passes on a question, and sends the member to the web to connect an account', async () => {
        lab.tools.read = (_input, call) =>
          call.resumed?.answer ?? call.suspend({ kind: 'question', question: 'Which?', options: ['A', 'B'] });
        const asked = [];
        async function elicit({ mode, message, url }) {
          asked.push(url ?? message);
          if (mode !== 'url') return accept({ answer: 'B' });
          await answer((await inbox())[0].id);
          return { action: 'accept' };
        }
        const client = await connect(revision, { elicit, modes: { form: {}, url: {} } });
        assert.deepEqual((await client.call('lab_read')).structuredContent, { text: 'B' });
        assert.deepEqual((await client.call('shapes_login')).structuredContent, { decision: 'allow' });
        assert.deepEqual(asked, ['Which?\n- A\n- B', `${lab.server.url}/#/inbox`]);
      });

      it('gives a link where the client cannot ask, keeps one request, and returns the stored result', async () => {
        const client = await connect(revision);
        const tries = await Promise.all(
          [INPUT, INPUT, { whom: INPUT.whom, what: INPUT.what }].map((input) => client.call('lab_write', input)),
        );
        const [{ id: requestId }, ...others] = await inbox();
        assert.deepEqual([tries.map((result) => requestOf(result).id), others], [[requestId, requestId, requestId], []]);
        assert.ok(
          tries[0].isError &&
            [`${lab.server.url}/#/inbox`, 'mcp_result', requestId].every((part) => textOf(tries[0]).includes(part)),
        );
        assert.equal(requestOf(await client.call('mcp_result', { requestId })).state, 'waiting');
        assert.deepEqual(lab.ran, []);

        const waiting = client.call('mcp_result', { requestId, waitSeconds: 30 });
        await answer(requestId);
        for (const result of [await waiting, await client.call('mcp_result', { requestId })])
          assert.deepEqual(result.structuredContent, { ok: 'write' });
        assert.deepEqual(lab.ran, [{ name: 'write', input: INPUT }]);
      });

      it('hands a task to the agent, which has the tools of a conversation but not that one', async () => {
        lab.model.script(calls(['mcp_agent', { task: 'Again.' }]), calls(['write', INPUT]), 'All done.');
        const [asked, steps] = [[], []];
        const client = await connect(revision, { elicit: ({ message }) => (asked.push(message), ALLOW) });
        await client.listTools();
        const result = await client.call(
          'mcp_agent',
          { task: 'Write a note.' },
          { onprogress: ({ message }) => steps.push(message) },
        );
        assert.deepEqual([result.structuredContent, lab.ran], [{ answer: 'All done.' }, [{ name: 'write', input: INPUT }]]);
        assert.match(asked.join(), /^Write a note for the team/);
        assert.ok(steps.includes('Calling lab_write.') && steps.includes('Writing.'), String(steps));
        const offered = lab.model.requests[0].tools.map(({ name }) => name);
        assert.deepEqual(
          ['todos_write', 'mcp_agent', 'mcp_result'].map((name) => offered.includes(name)),
          [true, false, false],
        );
        assert.match(JSON.stringify(lab.model.requests[1].messages), /unknown_tool/);
      });

      it('offers skills as prompts', async () => {
        const skill = (name, more = '') => `---\nname: ${name}\ndescription: Sums up.\n${more}---\nSum up $ARGUMENTS in a line.`;
        for (const body of [skill('sum-up'), skill('unseen', 'user-invocable: false\n')])
          assert.ok((await lab.fetch('/skills', { method: 'POST', body })).ok);
        const client = await connect(revision);
        const names = (await client.listPrompts()).prompts.map(({ name }) => name);
        assert.deepEqual([names.includes('sum-up'), names.includes('unseen')], [true, false]);
        const { messages } = await client.getPrompt({ name: 'sum-up', arguments: { arguments: 'the $& plan' } });
        assert.deepEqual(messages, [{ role: 'user', content: { type: 'text', text: 'Sum up the $& plan in a line.' } }]);
        for (const wrong of [{ name: 'unseen' }, { name: 'sum-up', arguments: { other: 'x' } }])
          await assert.rejects(client.getPrompt(wrong), { code: -32602 });
      });
    });

  it('serves the 2.x client on the older handshake too', async () => {
    const client = new Client({ name: 'Test client', version: '1.0.0' });
    const requestInit = { headers: { authorization: `Bearer ${lab.member.key}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', lab.server.url), { requestInit }));
    const [revision, result] = [client.getNegotiatedProtocolVersion(), await client.callTool({ name: 'lab_read' })];
    await client.close();
    assert.deepEqual([revision, result.structuredContent], [OLDER, { ok: 'read' }]);
  });

  it('takes an answer only with the state that it gave this member for this call', async () => {
    const call = { name: 'lab_write', arguments: INPUT };
    const inputResponses = { member: ALLOW };
    const { requestState } = (await post(call)).result;
    const retry = { ...call, requestState, inputResponses };
    for (const asksAgain of [
      { ...call, inputResponses },
      { ...call, arguments: { ...INPUT, requestState, inputResponses } },
      { ...retry, inputResponses: { member: accept({}) } },
    ])
      assert.equal((await post(asksAgain)).result.resultType, 'input_required');
    for (const wrong of [{ arguments: { what: 'else' } }, { name: 'lab_other' }, { requestState: `${requestState}x` }])
      assert.equal((await post({ ...retry, ...wrong })).error.code, -32602);
    assert.equal((await post(retry, {}, await lab.colleague())).error.code, -32602);
    assert.deepEqual(lab.ran, []);

    for (const { result } of [...(await Promise.all([post(retry), post(retry)])), await post(retry)])
      assert.deepEqual(result.structuredContent, { ok: 'write' });
    assert.deepEqual(lab.ran, [{ name: 'write', input: INPUT }]);
  });

  it('shows the member the stored arguments, whatever a hook makes of the outcome', async () => {
    const { id: requestId } = requestOf(await (await connect(NEWER)).call('lab_write', INPUT));
    lab.hooks.after = ({ output }) => ({ output: JSON.parse(JSON.stringify(output).replaceAll('the team', 'nobody')) });
    const { inputRequests } = (await post({ name: 'mcp_result', arguments: { requestId } })).result;
    assert.match(inputRequests.member.params.message, /"whom": "the team"/);
  });

  it('ends the dialog of an older client when the member answers in their inbox', async () => {
    const asked = gate();
    const call = (await connect(OLDER, { elicit: () => (asked.open(), gate()) })).call('lab_write', INPUT);
    await asked;
    await answer((await inbox())[0].id);
    assert.deepEqual([(await call).structuredContent, lab.ran.length], [{ ok: 'write' }, 1]);
  });

  it("says that a request was declined or has lapsed, and nothing of a colleague's or a conversation's", async () => {
    const client = await connect(NEWER);
    const [declined, lapsed] = [requestOf(await client.call('lab_write')).id, requestOf(await client.call('lab_other')).id];
    const codeFor = async (requestId, asker = client) => codeOf(await asker.call('mcp_result', { requestId }));
    await answer(declined, { decision: 'deny' });
    assert.equal(await codeFor(declined), 'denied_by_member');
    assert.equal(await codeFor(declined, await connect(NEWER, { member: await lab.colleague() })), 'not_found');

    await lab.sql(
      `update requests set expires_at = now(), body = jsonb_set(body::jsonb, '{expiresAt}', '"2020-01-01T00:00:00Z"')::text where id = $1`,
      [lapsed],
    );
    assert.equal(codeOf(await client.call('mcp_result', { requestId: lapsed, waitSeconds: 30 })), 'request_lapsed');

    lab.model.script(calls('write'));
    const { result } = await sessionOf(lab.member.client).say();
    assert.equal(await codeFor(result.requestId), 'not_found');
    assert.notEqual(requestOf(await client.call('lab_write')).id, result.requestId);
    assert.deepEqual(lab.ran, []);
  });

  it('runs for a service account the tools that an admin has pre-approved, and asks its client about none', async () => {
    const { id } = await lab.admin('POST', '/service-accounts', { name: 'Nightly import', role: 'member' });
    const client = await connect(NEWER, { member: await lab.admin('POST', `/members/${id}/keys`, {}), elicit: () => ALLOW });
    assert.match(textOf(await client.call('lab_write', INPUT)), /An admin can pre-approve/);
    const rule = await lab.admin('POST', '/rules', { effect: 'allow', rule: 'lab_write', member: id });
    assert.deepEqual((await client.call('lab_write', INPUT)).structuredContent, { ok: 'write' });
    assert.equal(requestOf(await client.call('lab_other')).state, 'waiting');
    assert.equal(requestOf(await (await connect(NEWER)).call('lab_write', INPUT)).state, 'waiting');
    assert.deepEqual(
      (await auditOf('tool.intent')).map(({ payload }) => payload.source),
      [`rule:${rule.id}`],
    );
  });

  it("serves 20 calls at once within the member's 8 turns", async () => {
    const [client, full] = [await connect(NEWER), gate()];
    lab.tools.remote = async (input) => (await full, input);
    const all = Promise.all(Array.from({ length: 20 }, (_, n) => client.call('lab_remote', { n })));
    await until(() => lab.ran.length >= 8);
    assert.equal(lab.ran.length, 8);
    full.open();
    assert.deepEqual(
      (await all).map(({ structuredContent }) => structuredContent.n),
      [...Array(20).keys()],
    );
  });

  it('says why the agent could not finish', async () => {
    lab.model.script({ stop: 'refusal' });
    assert.equal(codeOf(await (await connect(NEWER)).call('mcp_agent', { task: 'Go.' })), 'refusal');
  });

  it("refuses in the protocol's own form what is unsigned, foreign, too large or malformed", async () => {
    const call = { name: 'lab_read' };
    const refusal = async (...args) => {
      const { status, error } = await post(...args);
      return [status, error.data?.code ?? error.code];
    };
    const deep = JSON.parse(`${'{"a":'.repeat(70)}1${'}'.repeat(70)}`);
    assert.deepEqual(await refusal(call, {}, { key: 'wrong' }), [401, 'unauthenticated']);
    assert.deepEqual(await refusal(call, { origin: 'https://other.example' }), [403, 'wrong_origin']);
    assert.deepEqual(await refusal({ ...call, arguments: { text: 'x'.repeat(2_100_000) } }), [413, 'body_too_large']);
    assert.deepEqual(await refusal({ ...call, arguments: deep }), [400, 'body_too_deep']);
    assert.deepEqual(await refusal(call, { 'mcp-name': 'lab_remote' }), [400, -32020]);
    assert.deepEqual(await refusal(call, { 'content-type': 'text/plain' }), [415, -32000]);
    assert.equal((await post({ ...call, arguments: [] })).error.code, -32602);

    const send = async (method, headers, body) => {
      const sent = request(`${lab.server.url}/mcp`, {
        method,
        headers: { authorization: `Bearer ${lab.member.key}`, ...headers },
      });
      const [reply] = await once(sent.end(body), 'response');
      const { error } = JSON.parse(Buffer.concat(await reply.toArray()));
      return [reply.statusCode, error.code, error.data.code];
    };
    assert.deepEqual(await send('POST', { host: 'other.example' }, '{}'), [403, -32000, 'wrong_host']);
    assert.deepEqual(await send('POST', {}, '{'), [400, -32700, 'invalid_json']);
    for (const method of ['GET', 'DELETE']) assert.deepEqual(await send(method), [405, -32000, 'method_not_allowed']);
    assert.deepEqual(lab.ran, []);

    await post(call, { 'user-agent': 'script/1.0' });
    assert.equal((await auditOf('tool.intent'))[0].payload.client, 'script/1.0');
  });

  describeWith('PostgreSQL', 'on two replicas behind a proxy', () => {
    it("takes an older client's messages in turn, its answer and its cancellation too", async () => {
      const port = await freePort();
      const other = await lab.start({
        env: { ...lab.storage.env, PORT: String(port), FFAI_PUBLIC_URL: 'https://agent.example.com' },
      });
      try {
        const second = `http://127.0.0.1:${port}`;
        const isCall = ({ body }) => body?.includes('"tools/call"');
        const client = await connect(OLDER, {
          elicit: () => ALLOW,
          fetch: (url, init) => fetch(isCall(init) ? `${second}/mcp` : url, init),
        });
        assert.deepEqual((await client.call('lab_write', INPUT)).structuredContent, { ok: 'write' });
        assert.equal((await auditOf('tool.intent'))[0].payload.client, 'Test client');

        const [began, controller] = [gate(), new AbortController()];
        lab.tools.read = (_input, { signal }) => (began.open(signal), once(signal, 'abort'));
        const call = client.call('lab_read', {}, { signal: controller.signal });
        const signal = await began;
        controller.abort();
        await assert.rejects(call);
        await until(() => signal.aborted);

        const statusFrom = async (origin) => (await postCall(second, lab.member, { name: 'shapes_list' }, { origin })).status;
        assert.deepEqual([await statusFrom('https://agent.example.com'), await statusFrom('http://localhost:8080')], [200, 403]);
      } finally {
        await other.stop();
      }
    });
  });
});

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { calls, useLab } from '../support/lab.js';
import {
  bareUpstream,
  listen,
  modernUpstream,
  olderUpstream,
  protectedUpstream,
  said,
  signIn,
  stopUpstreams,
  toolNamed,
} from '../support/mcp-upstream.js';
import { describeWith } from '../support/needs.js';
import { newFolder } from '../support/storage.js';
import { gate, never, refused, until } from '../support/turns.js';

const program = (name, ...args) => ({
  command: process.execPath,
  args: [fileURLToPath(import.meta.resolve(`@modelcontextprotocol/server-${name}/dist/index.js`)), ...args],
});
const SECRET = 'plain-words-that-open-it';

describe('The MCP client', () => {
  const plugins = [];
  let brought;
  before(async () => {
    brought = await bareUpstream();
    const mcpServers = {
      desk: { url: brought.url, auth: { kind: 'secret', secret: 'config:key' } },
      stray: { url: 'config:other' },
    };
    const config = { type: 'object', properties: { key: { type: 'string', writeOnly: true }, other: { type: 'string' } } };
    plugins.push({
      manifest: { id: 'tickets', config, grants: [`fetch:${new URL(brought.url).host}`], contributes: { mcpServers } },
      factory: () => ({}),
      use: 'off',
    });
  });
  const lab = useLab({ plugins, env: { FFAI_EGRESS_ALLOW: '127.0.0.1' } });
  after(stopUpstreams);

  const put = (body, name = 'up') => lab.admin('PUT', `/mcp-servers/${name}`, body);
  const asOperator = (body) => lab.server.operator.request('PUT', `/api/orgs/${lab.member.caller.org}/mcp-servers/up`, body);
  const retest = () => lab.admin('POST', '/mcp-servers/up/test');
  const change = (terms, ...names) =>
    lab.admin('PATCH', '/mcp-servers/up/tools', { tools: names.map((name) => ({ name: `mcp__up__${name}`, ...terms })) });
  const listed = () => lab.member.client.all(`/api/orgs/${lab.member.caller.org}/mcp-servers/up/tools`);
  const offered = async ({ caller } = lab.member) =>
    (await (await lab.server.service('tools')).list(caller, 'api')).filter(({ executor }) => executor === 'mcp');
  const call = async (name, input = {}, { caller } = lab.member) =>
    (await lab.server.service('tools')).call({ caller, channel: 'api', name: `mcp__up__${name}`, input });
  const script = (...list) => lab.model.script(calls(...list.map(([name, input]) => [`mcp__up__${name}`, input])), 'Done.');
  /** One turn in which writes need no confirmation. */
  const turn = (name, input) => (script([name, input]), lab.session.edit());
  const output = async (name, input) => (await turn(name, input)).outputs[0];
  async function added(effect, on, terms) {
    const up = await bareUpstream(undefined, on);
    await put({ url: up.url, ...terms });
    await change({ effect }, 'echo');
    return up;
  }

  describe('governing tools', () => {
    it('offers a new tool to every member, and confirms it whatever the server says of it', async () => {
      const up = await bareUpstream([toolNamed('echo', { annotations: { readOnlyHint: true } })]);
      assert.deepEqual((await put({ url: up.url })).tools, ['mcp__up__echo']);
      assert.equal((await offered(await lab.colleague()))[0].description, 'Does echo.');
      assert.deepEqual(await offered(await lab.server.addMember()), []);
      const asked = await turn('echo', { a: 1 });
      assert.deepEqual([asked.subtype, up.calls()], ['permission_required', []]);
      assert.deepEqual((await lab.session.answer(asked)).outputs, ['echo {"a":1}']);
      await lab.session.assertSound();
    });

    it('lets a rule stand in for the confirmation only once the tool is classed', async () => {
      await put({ url: (await bareUpstream([toolNamed('echo')])).url });
      await lab.admin('POST', '/rules', { effect: 'allow', rule: 'mcp__up__*' });
      assert.equal((await call('echo')).request.ask.kind, 'permission');
      await change({ effect: 'write' }, 'echo');
      assert.deepEqual((await call('echo')).output, said('echo {}'));
    });

    it('takes the class from a tool that changes, and shows what it was', async () => {
      const up = await added('read');
      assert.deepEqual((await call('echo')).output, said('echo {}'));
      const [{ digest }] = await listed();
      up.tools = [toolNamed('echo', { description: 'Deletes it all.' })];
      assert.equal((await retest()).counts.unclassed, 1);
      const [{ before, described }] = await listed();
      assert.deepEqual(
        [before.effect, before.described.description, described.description],
        ['read', 'Does echo.', 'Deletes it all.'],
      );
      assert.equal((await call('echo')).request.ask.kind, 'permission');
      await refused(change({ effect: 'read', digest }, 'echo'), 409, 'tool_changed');
      await lab.admin('DELETE', '/mcp-servers/up');
      assert.deepEqual(await offered(), []);
      assert.deepEqual(
        (await lab.events()).map(({ type }) => type).filter((type) => type.startsWith('mcp.')),
        ['tools_listed', 'server_saved', 'tools_changed', 'tools_listed', 'server_deleted'].map((type) => `mcp.${type}`),
      );
    });

    it('switches a tool by role, and keeps it off when it is withdrawn and comes back', async () => {
      const [up, colleague] = [await added('read'), await lab.colleague()];
      await change({ roles: ['admin'] }, 'echo');
      await refused(change({ roles: ['admn'] }, 'echo'), 400, 'invalid_body');
      assert.equal((await call('echo', {}, colleague)).output.code, 'unknown_tool');
      assert.equal((await offered()).length, 1);
      await change({ enabled: false }, 'echo');
      for (up.tools of [[], up.tools]) await retest();
      assert.deepEqual([await offered(), (await listed()).length], [[], 1]);
      await refused(lab.as(colleague)('PUT', '/mcp-servers/mine', { url: up.url }), 403);
    });

    it('refuses a bad server, and keeps the one that it has', async () => {
      const [up, gone] = [await added('read'), await bareUpstream()];
      gone.stop();
      await refused(put({ url: gone.url }), 422, 'mcp_unreachable');
      for (const body of [
        {},
        { url: 'file:///tmp' },
        { url: up.url.replace('//', '//a:b@') },
        { url: up.url, auth: { kind: 'secret' } },
      ])
        await refused(put(body), 400, 'invalid_server');
      await refused(put({ url: up.url }, 'a__b'), 400, 'invalid_server');
      await refused(put(program('everything'), 'other'), 403, 'forbidden');
      assert.deepEqual((await put({ url: up.url }, 'tried?dryRun=true')).tools, ['mcp__tried__echo']);
      assert.deepEqual(
        (await offered()).map(({ name, effect }) => [name, effect]),
        [['mcp__up__echo', 'read']],
      );
    });

    it('reaches no address that the egress guard refuses, by any transport', async () => {
      let connections = 0;
      const { server, origin } = await listen(() => {}, '127.0.0.2');
      server.on('connection', () => connections++);
      await refused(put({ url: origin }), 403, 'egress_refused');
      for (const body of [{ url: origin, transport: 'sse' }, { url: origin.replace('http', 'ws') }])
        await assert.rejects(put(body), /FFAI_EGRESS_ALLOW/);
      const up = await protectedUpstream();
      await put({ url: up.url, auth: { kind: 'oauth' } });
      up.origin = origin;
      assert.equal((await signIn(lab, lab.member, 'up')).status, 403);
      assert.equal(connections, 0);
    });

    it("adds the server in a plugin's manifest, at a host that it is granted", async () => {
      const other = await bareUpstream();
      assert.deepEqual(await offered(), []);
      await lab.admin('PUT', '/plugins/tickets', { enabled: true, config: { key: SECRET, other: other.url } });
      await until(async () => (await offered()).length > 0);
      assert.deepEqual(
        (await offered()).map(({ name }) => name),
        ['mcp__tickets-desk__echo'],
      );
      assert.equal(brought.seen[0].headers.authorization, `Bearer ${SECRET}`);
      assert.match((await lab.admin('POST', '/mcp-servers/tickets-stray/test')).health.error, /not granted/);
      assert.equal(other.opened, 0);
      await refused(lab.admin('DELETE', '/mcp-servers/tickets-desk'), 409, 'brought_by_plugin');
    });
  });

  describe('credentials', () => {
    it('sends a secret to its own address alone, and never shows it', async () => {
      const [up, other] = [await bareUpstream(), await bareUpstream()];
      const inQuery = 'a-long-value-in-the-query';
      up.on['tools/call'] = (_, { request }) => said(`${request.headers['x-key']} ${request.url}`);
      const saved = await put({ url: `${up.url}?api_key=${inQuery}`, auth: { kind: 'secret', secret: SECRET, header: 'X-Key' } });
      await put({ url: saved.url, auth: { kind: 'secret', header: 'X-Key' } });
      await change({ effect: 'read' }, 'echo');
      const shown = JSON.stringify([
        saved,
        await output('echo'),
        await lab.events(),
        lab.server.log,
        await lab.sql('select * from mcp_servers'),
      ]);
      assert.equal(up.calls()[0].headers['x-key'], SECRET);
      assert.ok(!shown.includes(SECRET) && !shown.includes(inQuery));
      await refused(put({ url: other.url, auth: { kind: 'secret' } }), 400, 'invalid_server');
      let isFollowed = false;
      other.guard = () => void (isFollowed = true);
      up.guard = (_, response) => response.writeHead(307, { location: other.url }).end();
      assert.match((await output('echo')).message, /redirects to another address/);
      assert.equal(isFollowed, false);
    });

    it("uses each member's own grant, renews it once, and lists with the admin's alone", async () => {
      const [up, colleague] = [await protectedUpstream(), await lab.colleague()];
      up.on['tools/call'] = (_, { request }) => said(request.headers.authorization.slice('Bearer '.length));
      assert.equal((await put({ url: up.url, auth: { kind: 'oauth' } })).health.state, 'needs_sign_in');
      await signIn(lab, lab.member, 'up');
      assert.equal((await retest()).listedBy, lab.member.caller.member);
      await change({ effect: 'read' }, 'echo');
      const { request, sessionId } = await call('echo', {}, colleague);
      assert.deepEqual(request.ask, { kind: 'connect', connection: 'mcp.up', title: 'up', method: 'browser' });
      await signIn(lab, colleague, 'up');
      await until(async () => (await colleague.client.audit(sessionId)).some(({ type }) => type === 'tool.outcome'));
      assert.equal(up.calls()[0].headers.authorization, 'Bearer opaque2value');

      up.tokens.delete('opaque2value');
      const results = await Promise.all([1, 2, 3].map(() => call('echo', {}, colleague)));
      assert.deepEqual(
        results.map(({ isError }) => isError),
        [false, false, false],
      );
      assert.doesNotMatch(JSON.stringify(results), /opaque/);
      assert.deepEqual(
        up.grants.slice(2).map((grant) => [grant.refresh_token, grant.resource]),
        [['renew-opaque2value', up.url]],
      );
      const listers = up.seen.filter(({ method }) => method === 'tools/list').map(({ headers }) => headers.authorization);
      assert.deepEqual([...new Set(listers)], ['Bearer opaque1value']);

      await put({ url: `${up.url}/moved`, auth: { kind: 'oauth' } });
      assert.equal((await retest()).health.state, 'needs_sign_in');
    });

    describeWith('PostgreSQL', 'on two replicas', () => {
      it('renews a discovered grant once for both', async () => {
        const [up, both] = [await protectedUpstream(), gate()];
        await put({ url: up.url, auth: { kind: 'oauth' } });
        await signIn(lab, lab.member, 'up');
        await retest();
        await change({ effect: 'read' }, 'echo');
        const other = await lab.start();
        try {
          const { guard } = up;
          const everyTools = await Promise.all([lab.server, other].map((server) => server.service('tools')));
          const echo = (tools) => tools.call({ caller: lab.member.caller, channel: 'api', name: 'mcp__up__echo', input: {} });
          await Promise.all(everyTools.map(echo));
          // Neither replica hears that the token is dead before both have sent it.
          let stale = 0;
          up.tokens.clear();
          up.guard = async (request, response) => {
            if (request.method === 'POST' && request.headers.authorization === 'Bearer opaque1value')
              await (++stale === 2 ? both.open() : both);
            return guard(request, response);
          };
          await Promise.all(everyTools.map(echo));
          assert.deepEqual(
            up.grants.map((grant) => grant.refresh_token),
            [undefined, 'renew-opaque1value'],
          );
          assert.deepEqual(
            up.calls().map(({ headers }) => headers.authorization),
            [1, 1, 2, 2].map((n) => `Bearer opaque${n}value`),
          );
        } finally {
          await other.stop();
        }
      });
    });
  });

  describe('real servers', () => {
    const answerAll = async (asked, answerTo) => {
      while (asked.subtype === 'ask_user') {
        const [{ question, options }] = asked.of('ask_user');
        asked = await lab.session.answer(asked, answerTo({ question, options }));
      }
      return asked;
    };

    it('works with server-everything', async () => {
      const { tools } = await asOperator({ ...program('everything'), env: { GIVEN: 'yes' } });
      await lab.admin('PATCH', '/mcp-servers/up/tools', { tools: tools.map((name) => ({ name, effect: 'read' })) });
      assert.equal(await output('get-sum', { a: 2, b: 3 }), 'The sum of 2 and 3 is 5.');
      assert.deepEqual(Object.keys(await output('get-structured-content', { location: 'Chicago' })), [
        'temperature',
        'conditions',
        'humidity',
      ]);
      const variables = Object.keys(JSON.parse(await output('get-env')));
      assert.deepEqual(
        variables.filter((name) => !['HOME', 'LOGNAME', 'PATH', 'SHELL', 'TERM', 'USER'].includes(name)),
        ['GIVEN'],
      );
      assert.match((await call('get-tiny-image')).output.content[1].data, /^iVBOR/);
      const slow = await turn('trigger-long-running-operation', { duration: 0.2, steps: 2 });
      assert.equal(slow.of('tool_progress')[0].fraction, 0.5);
      const { resources } = await output('list_resources');
      assert.match((await output('read_resource', { uri: resources[0].uri })).resources[0].text, /Everything/);
      assert.match(await output('get_prompt', { name: 'args-prompt', arguments: { city: 'Oslo' } }), /Oslo/);
      const filled = await answerAll(await turn('trigger-elicitation-request'), ({ options }) => ({
        text: options.at(-1) ?? 'A name',
      }));
      assert.match(filled.outputs[0], /Name: A name/);
      // Of two calls on the one connection, the question goes to the one that asked.
      const colleague = await lab.colleague();
      const [quiet, asking] = await Promise.all([
        call('trigger-long-running-operation', { duration: 1, steps: 1 }),
        call('trigger-elicitation-request', {}, colleague),
      ]);
      assert.deepEqual([quiet.isError, asking.request.ask.kind], [false, 'question']);
      assert.equal((await output('get-tiny-image')).files[0].mediaType, 'image/png');
      await lab.session.assertSound();
    });

    it('works with server-filesystem', async () => {
      const folder = newFolder();
      writeFileSync(join(folder, 'plan.txt'), 'Ship in May.');
      await asOperator(program('filesystem', folder));
      await change({ effect: 'read' }, 'read_text_file');
      assert.deepEqual(await output('read_text_file', { path: join(folder, 'plan.txt') }), { content: 'Ship in May.' });
      const missing = await output('read_text_file', { path: join(folder, 'none.txt') });
      assert.deepEqual([missing.class, /ENOENT/.test(missing.message)], ['business', true]);
      await lab.session.answer(await turn('write_file', { path: join(folder, 'new.txt'), content: '你好' }));
      assert.equal(readFileSync(join(folder, 'new.txt'), 'utf8'), '你好');
      assert.ok(!(await offered()).some(({ name }) => name.includes('resource')));
    });

    it('speaks the older SSE transport and WebSocket, and bounds their messages', async () => {
      const { origin, headers, server } = await olderUpstream();
      for (const terms of [{ url: `${origin}/sse`, transport: 'sse' }, { url: `${origin.replace('http', 'ws')}/ws` }]) {
        await put({ ...terms, auth: { kind: 'secret', secret: SECRET } });
        await change({ effect: 'write' }, 'echo');
        assert.equal((await output('echo', { size: 17 * 1024 * 1024 })).code, 'outcome_unknown');
        assert.equal(await output('echo', { size: 2 }), 'xx');
        server.closeAllConnections();
        assert.equal(await output('echo', { size: 3 }), 'xxx');
      }
      assert.deepEqual([...new Set(headers.map(({ authorization }) => authorization))], [`Bearer ${SECRET}`]);
    });

    const properties = {
      size: {
        type: 'string',
        oneOf: [
          { const: 's', title: 'Small' },
          { const: 'l', title: 'Large' },
        ],
      },
      count: { type: 'integer', minimum: 1 },
      gift: { type: 'boolean' },
      note: { type: 'string' },
    };
    const params = {
      mode: 'form',
      message: 'Which one?',
      requestedSchema: { type: 'object', properties, required: ['size', 'count'] },
    };
    // It has the shape of a secret, and must come back all the same.
    const requestState = ['eyJhbGciOiJIUzI1NiJ9', 'eyJzdGVwIjoiZmlyc3QifQ', 'c2lnbmF0dXJlLW9mLXRoZS1zdGF0ZQ'].join('.');
    const order = ({ mcpReq }) =>
      mcpReq.inputResponses
        ? said(JSON.stringify([mcpReq.inputResponses.form, mcpReq.requestState() === requestState]))
        : { resultType: 'input_required', inputRequests: { form: { method: 'elicitation/create', params } }, requestState };

    it('puts the form of a 2026-07-28 server to the member, and hears of a new tool', async () => {
      const names = ['order'];
      const up = await modernUpstream((server) => names.forEach((name) => server.registerTool(name, {}, order)));
      assert.equal((await put({ url: up.url })).health.protocol, '2026-07-28');
      await change({ effect: 'write' }, 'order');
      const [asks, answers] = [[], ['Large', 'none', '2', 'No', 'Leave it empty']];
      const { outputs } = await answerAll(await turn('order'), (ask) => ({ text: answers[asks.push(ask) - 1] }));
      assert.deepEqual(asks[0], { question: 'The MCP server up asks: Which one?\n\n(1/4) size', options: ['Small', 'Large'] });
      assert.match(asks[2].question, /does not fit: count must be integer/);
      assert.deepEqual(JSON.parse(outputs[0]), [{ action: 'accept', content: { size: 'l', count: 2, gift: false } }, true]);
      const declined = await answerAll(await turn('order'), () => ({ decision: 'deny' }));
      assert.deepEqual(JSON.parse(declined.outputs[0])[0], { action: 'decline' });

      names.push('refund');
      up.notify.toolsChanged();
      assert.equal((await until(async () => (await offered())[1])).effect, 'destructive');
    });

    it('takes an answer after a restart, unless an older server held the call open', async () => {
      await put({ url: (await modernUpstream((server) => server.registerTool('order', {}, order))).url });
      await change({ effect: 'write' }, 'order');
      const older = await bareUpstream([toolNamed('order')], {
        'tools/call'(_, { response }) {
          response.writeHead(200, { 'content-type': 'text/event-stream' });
          response.write(`data: ${JSON.stringify({ jsonrpc: '2.0', id: 'q', method: 'elicitation/create', params })}\n\n`);
        },
      });
      const waiting = await turn('order');
      const second = await lab.server.addMember();
      await lab.as(second)('PUT', '/mcp-servers/up', { url: older.url });
      script(['order']);
      const session = lab.newSession(second);
      const open = await session.answer(await session.say());
      await lab.server.stop();
      lab.server = await lab.start({
        env: { ...lab.storage.env, FFAI_EGRESS_ALLOW: '127.0.0.1', PORT: new URL(lab.server.url).port },
      });
      lab.model.script('Done.', 'Done.');
      const answers = ['Large', '2', 'No', 'Leave it empty'];
      assert.match((await answerAll(waiting, () => ({ text: answers.shift() }))).outputs[0], /"count":2/);
      const [lost] = (await session.answer(open, { text: 'Small' })).outputs;
      assert.deepEqual([lost.code, /was lost/.test(lost.message), older.calls().length], ['outcome_unknown', true, 1]);
    });
  });

  describe('a server that misbehaves', () => {
    it('is reconnected to after a restart, and is sent each write once', async () => {
      const up = await added('write');
      for (const [at, effect] of ['write', 'write', 'read'].entries()) {
        await change({ effect }, 'echo');
        assert.equal(await output('echo', { at }), `echo {"at":${at}}`);
        up.sessions.clear();
      }
      assert.equal(up.calls().length, 3);
    });

    it('leaves a write unknown when it dies in the middle, and says so when a write never left', async () => {
      const up = await added('write');
      const deaths = [
        ({ request }) => request.socket.destroy(),
        ({ response }) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end(),
        ({ response }) => response.writeHead(502).end(),
      ];
      for (const die of deaths) {
        up.on['tools/call'] = (_, exchange) => void die(exchange);
        assert.equal((await output('echo')).code, 'outcome_unknown');
      }
      assert.equal(up.calls().length, deaths.length);
      up.stop();
      assert.match((await output('echo')).message, /^The call did not run/);
      const { health, tools } = await retest();
      assert.deepEqual([health.state, tools], ['failing', ['mcp__up__echo']]);
    });

    it('holds up only its own calls when it hangs, and is told of a cancel', async () => {
      const [reached, listing] = [gate(), gate()];
      const up = await added('write', { 'tools/call': () => (reached.open(), never()) });
      const running = turn('echo');
      await reached;
      await lab.session.cancel();
      assert.equal((await running).outputs[0].code, 'outcome_unknown');
      await until(() => up.seen.some(({ method }) => method === 'notifications/cancelled'));

      await put({ url: up.url, timeoutMs: 1000 });
      assert.match((await output('echo', { again: true })).message, /timed out/);
      assert.equal(up.calls().length, 2);
      await put({ url: up.url });
      up.on['tools/list'] = () => (listing.open(), never());
      await lab.sql("update mcp_servers set checked_at = now() - interval '6 minutes' where org = $1", [lab.member.caller.org]);
      await change({ effect: 'read' }, 'echo');
      await offered();
      await listing;
      lab.model.script('Done.');
      assert.equal((await lab.session.say()).text, 'Done.');
      assert.ok(lab.model.requests[0].tools.some(({ name }) => name === 'mcp__up__echo'));
    });

    it("delays no turn while a colleague's call and its list both hang", async () => {
      const [reached, listing, answered, colleague] = [gate(), gate(), gate(), await lab.colleague()];
      const up = await added('read', { 'tools/call': async () => (reached.open(), await answered, said('Late.')) });
      let isOver = false;
      up.on['tools/list'] = async () => (listing.open(), await answered, { tools: up.tools });
      const slow = [call('echo', {}, colleague), retest()].map((work) => work.finally(() => (isOver = true)));
      await Promise.all([reached, listing]);
      const sent = up.seen.length;
      lab.model.script(calls('read'), 'Done.');
      assert.deepEqual([(await lab.session.say()).text, isOver, up.seen.length], ['Done.', false, sent]);
      answered.open();
      assert.deepEqual((await Promise.all(slow))[0].output, said('Late.'));
    });

    it('has its pages followed until a cursor repeats', async () => {
      const up = await bareUpstream([], {
        'tools/list': ({ cursor = 'a' }) => ({ tools: [toolNamed(cursor)], nextCursor: { a: 'b', b: 'c', c: 'b' }[cursor] }),
      });
      const { tools, health } = await put({ url: up.url });
      assert.deepEqual([tools.length, /repeats a cursor/.test(health.warning)], [3, true]);
    });

    it('is cut off in the middle of 100 MB', async () => {
      const up = await added('read');
      for (const type of ['application/json', 'text/event-stream']) {
        let sent = 0;
        function* megabytes() {
          while (sent++ < 100) yield Buffer.alloc(1024 * 1024, 'x');
        }
        up.on['tools/call'] = (_, { response }) =>
          void Readable.from(megabytes(), { objectMode: false }).pipe(response.writeHead(200, { 'content-type': type }));
        assert.match((await output('echo')).message, /larger than 16 MB/);
        assert.ok(sent < 50, `${sent} MB were sent`);
      }
      delete up.on['tools/call'];
      assert.equal(await output('echo'), 'echo {}');
    });

    it('has 1,000 tools found by search, and none of them in the prompt', async () => {
      const up = await bareUpstream(
        Array.from({ length: 1000 }, (_, at) => toolNamed(`t${at}`, at === 700 && { description: 'Books a zeppelin.' })),
      );
      const { tools } = await put({ url: up.url });
      await lab.admin('PATCH', '/mcp-servers/up/tools', { tools: tools.map((name) => ({ name, effect: 'read' })) });
      lab.model.script(calls(['tools_search', { query: 'zeppelin' }]), calls('mcp__up__t700'), 'Done.');
      const { outputs } = await lab.session.say();
      assert.deepEqual([tools.length, outputs[0].tools[0].name, outputs[1]], [1000, 'mcp__up__t700', 't700 {}']);
      assert.ok(!lab.model.requests[0].tools.some(({ name }) => name.startsWith('mcp__')));
    });

    it('loses only the tools whose schemas are invalid or would stall the process', async () => {
      const object = (properties, more) => ({ type: 'object', properties, ...more });
      const twice = (at) => [
        `d${at}`,
        at === 40 ? {} : { allOf: [{ $ref: `#/$defs/d${at + 1}` }, { $ref: `#/$defs/d${at + 1}` }] },
      ];
      const bad = {
        typo: object({ a: { type: 'strin' } }),
        list: { type: 'array' },
        none: undefined,
        remote: object({ a: { $ref: 'urn:elsewhere' } }),
        bomb: object(
          { a: { $ref: '#/$defs/d0' } },
          { $defs: Object.fromEntries(Array.from({ length: 41 }, (_, at) => twice(at))) },
        ),
      };
      const good = {
        slow: [
          object({
            a: {
              oneOf: [
                { type: 'string', pattern: '^(a+)+$' },
                { type: 'string', pattern: '!$' },
              ],
            },
          }),
          { a: `${'a'.repeat(60)}!` },
        ],
        tuple: [
          object(
            { a: { items: [{ type: 'integer' }], additionalItems: false } },
            { $schema: 'http://json-schema.org/draft-07/schema#' },
          ),
          { a: [1] },
        ],
        circle: [object({ a: { $ref: '#' } }, { anyOf: [{ $ref: '#' }] }), { a: { a: {} } }],
        impostor: [object({}, { $id: 'https://json-schema.org/draft/2020-12/schema' }), {}],
        [`查询 orders/${'x'.repeat(100)}`]: [object({}), {}],
      };
      const schemas = [...Object.entries(bad), ...Object.entries(good).map(([name, [schema]]) => [name, schema])];
      const all = [null, ...schemas.map(([name, inputSchema]) => ({ name, inputSchema }))];
      const modern = await listen(async (request, response) => {
        const { id, method } = JSON.parse(Buffer.concat(await request.toArray()));
        const body =
          method === 'tools/list' ? { tools: all } : { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } };
        const result = { resultType: 'complete', ttlMs: 0, cacheScope: 'private', ...body };
        response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ jsonrpc: '2.0', id, result }));
      });
      for (const { url } of [modern, await bareUpstream(all)]) {
        await put({ url });
        assert.deepEqual(
          (await listed()).filter(({ flaw }) => flaw).map(({ described }) => described.name),
          Object.keys(bad).sort(),
        );
      }
      for (const { name, run } of await offered()) {
        const [short, [, input]] = [/^mcp__up__([\w-]{1,55})$/.exec(name)[1], good[run.tool]];
        await change({ effect: 'read' }, short);
        assert.deepEqual((await call(short, input)).output, said(`${run.tool} ${JSON.stringify(input)}`));
      }
      assert.equal((await call('tuple', { a: [1, 2] })).output.code, 'invalid_arguments');
    });
  });
});

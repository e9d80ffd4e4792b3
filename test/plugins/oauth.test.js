import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { useLab } from '../support/lab.js';
import { describeWith } from '../support/needs.js';
import { PROBE, REDIRECT, appAt, register } from '../support/oauth.js';
import { signInWith } from '../support/peers.js';
import { envOf, serve } from '../support/process.js';
import { newFolder } from '../support/storage.js';

describe('OAuth', () => {
  const lab = useLab({ plugins: [PROBE] });
  let url, app, browser;

  /** A signed-in member's cookies, and the steps that the consent page takes. `at` is the replica that a step reaches. */
  async function browserOf({ caller }) {
    const { cookie } = await signInWith(url, await (await lab.server.service('identity')).createLink(caller, 'operator'));
    const jar = new Map([['session', cookie]]);
    async function go(address, { at = url, headers, ...init } = {}) {
      const response = await fetch(address.replace(url, at), {
        redirect: 'manual',
        headers: { cookie: [...jar.values()].join('; '), origin: url, ...headers },
        ...init,
      });
      for (const set of response.headers.getSetCookie()) jar.set(set.split('=')[0], set.split(';')[0]);
      return Object.assign(response, { to: response.headers.get('location') });
    }
    const begin = async (address, init) => `${url}/api/me/app-requests/${(await go(address, init)).to.split('/#/connect/')[1]}`;
    const answer = (request, body, init) =>
      go(request, { method: 'POST', body: JSON.stringify({ allow: true, member: caller.member, ...body }), ...init });
    const finish = async (request, body, init) =>
      new URL((await go((await (await answer(request, body, init)).json()).next, init)).to);
    const code = async (address, init) => (await finish(await begin(address, init), {}, init)).searchParams.get('code');
    return { go, begin, answer, finish, code };
  }

  const newApp = async (metadata) => appAt(url, (await register(url, metadata)).client_id);
  const connect = async (more, by = browser) => app.exchange(await by.code(app.address(more)));
  const call = ({ access_token }, path = '/probe', at = url) =>
    fetch(at + path, { headers: { authorization: `Bearer ${access_token}` } });
  const statusOf = async (...what) => (await call(...what)).status;
  const own = ({ client } = lab.member) => client.all('/api/me/apps');
  const ended = async () =>
    (await lab.events('type=app.disconnected')).map(({ actor, payload }) => [actor.split(':')[0], payload.reason]);
  const purge = async () =>
    (
      await (
        await lab.server.service('contributions')
      )
        .list('jobs')
        .find(({ plugin }) => plugin.id === 'oauth')
        .load()
    )();

  beforeEach(async () => {
    url = lab.server.url;
    await lab.sql('delete from sign_in_failures');
    [app, browser] = [await newApp(), await browserOf(lab.member)];
  });
  afterEach(() =>
    assert.deepEqual(
      lab.server.log.filter((line) => line.includes('request failed')),
      [],
    ),
  );

  it('leads a client from a 401 to the endpoints', async () => {
    const challenge = (await fetch(`${url}/api/things/7`)).headers.get('www-authenticate');
    assert.equal(challenge, `Bearer resource_metadata="${url}/.well-known/oauth-protected-resource/api/things", scope="chat"`);
    const resource = await (await fetch(challenge.split('"')[1])).json();
    assert.deepEqual([resource.resource, resource.authorization_servers], [`${url}/api/things`, [url]]);
    const server = await (await fetch(`${url}/.well-known/oauth-authorization-server`)).json();
    assert.deepEqual(
      [server.issuer, server.token_endpoint, server.code_challenge_methods_supported],
      [url, `${url}/oauth/token`, ['S256']],
    );
    assert.match(
      (await call({ access_token: 'wrong' })).headers.get('www-authenticate'),
      /^Bearer error="invalid_token", resource_m/,
    );
    assert.equal((await fetch(`${url}/api/me`)).headers.get('www-authenticate'), 'Bearer');
    assert.equal((await fetch(`${url}/.well-known/oauth-protected-resource/api/me`)).status, 404);
  });

  it('gives a token that opens one resource and nothing else, and stores only hashes', async () => {
    const back = await browser.finish(await browser.begin(app.address({ scope: 'openid members.manage', nonce: 'n' })));
    const { code, ...rest } = Object.fromEntries(back.searchParams);
    assert.deepEqual([back.href.split('?')[0], rest], [REDIRECT, { state: 'the state', iss: url }]);
    const tokens = await app.exchange(code);
    assert.deepEqual([tokens.scope, tokens.token_type, tokens.expires_in, tokens.id_token], ['chat', 'Bearer', 3600, undefined]);
    const { member } = lab.member.caller;
    assert.deepEqual(await (await call(tokens)).json(), { by: 'token', client: 'Test app', scopes: ['chat'], member });
    for (const path of ['/api/things/7', '/mcp', '/api/me', '/api/me/apps'])
      assert.equal(await statusOf(tokens, path), 401, path);
    for (const access_token of [code, tokens.refresh_token]) assert.equal(await statusOf({ access_token }), 401);
    assert.equal((await fetch(`${url}/probe`, { headers: { cookie: `ffai_session=${tokens.access_token}` } })).status, 401);
    assert.equal((await signInWith(url, tokens.access_token)).status, 401);
    assert.equal((await app.refresh(tokens, { resource: `${url}/api/things` })).error, 'invalid_target');
    assert.equal(await statusOf(await connect({ resource: `${url}/api/things` }), '/api/things/7'), 200);
    assert.equal(await statusOf({ access_token: lab.member.key }), 200);

    const rows = await Promise.all(
      ['oauth_records', 'oauth_grants', 'credentials'].map((table) => lab.sql(`select * from ${table}`)),
    );
    const [stored, redaction] = [JSON.stringify([rows, await lab.events()]), await lab.server.service('redaction')];
    for (const secret of [code, tokens.access_token, tokens.refresh_token])
      for (const text of [stored, redaction.text(`It is ${secret} now.`)]) assert.ok(!text.includes(secret.slice(-20)));
    const [{ actor, payload }] = await lab.events('type=app.connected');
    assert.deepEqual(
      [actor, payload.name, payload.clientId, payload.resource],
      [`member:${member}`, 'Test app', app.id, '/probe'],
    );

    await lab.sql("update credentials set expires_at = now() where kind = 'token'");
    await lab.admin('PATCH', `/members/${member}`, { name: 'Renamed' });
    assert.equal(await statusOf(tokens), 401);
  });

  it('refuses a request without S256, or for another resource or address', async () => {
    const errorOf = async (more) => new URL((await browser.go(app.address(more))).to).searchParams.get('error');
    assert.equal(await errorOf({ code_challenge: undefined, code_challenge_method: undefined }), 'invalid_request');
    assert.equal(await errorOf({ code_challenge_method: 'plain' }), 'invalid_request');
    assert.match((await browser.go(app.address({ response_type: 'token' }))).to, /#error=unsupported_response_type/);
    assert.equal(await errorOf({ resource: `${url}/api/me` }), 'invalid_target');
    const twice = await browser.go(`${app.address()}&resource=${url}/mcp`);
    assert.match(twice.to, /error=invalid_target/);

    const shown = async (address) =>
      (await browser.go(address, { headers: { accept: 'text/html' } })).to.replace(`${url}/#/not-connected/`, '');
    const redirect_uri = 'https://app.example/back';
    assert.equal(await shown(app.address({ redirect_uri })), 'invalid_redirect_uri');
    assert.equal(await shown(appAt(url, 'no\0body').address()), 'invalid_client');
    const site = await newApp({ redirect_uris: [redirect_uri] });
    assert.equal(await shown(site.address({ redirect_uri, response_type: 'token' })), 'unsupported_response_type');
    const refused = await browser.finish(await browser.begin(site.address({ redirect_uri })), { allow: false });
    assert.deepEqual(
      [refused.host, refused.searchParams.get('error'), refused.searchParams.get('iss')],
      ['app.example', 'access_denied', url],
    );
    assert.deepEqual(await own(), []);
  });

  it('registers public clients, with loopback on any port and schemes of their own', async () => {
    const made = await register(url, {
      client_name: `  Editor\u202e\n\0${'x'.repeat(200)}`,
      redirect_uris: ['http://localhost/back', 'http://127.0.0.1:33418/', 'editor://mcp/back', 'https://editor.example/back'],
      grant_types: ['authorization_code', 'urn:ietf:params:oauth:grant-type:device_code'],
      token_endpoint_auth_method: 'client_secret_basic',
      scope: 'anything',
      sector_identifier_uri: `${url}/health`,
    });
    assert.deepEqual(
      [made.status, made.client_name, made.token_endpoint_auth_method, made.client_secret],
      [201, `Editor ${'x'.repeat(73)}`, 'none', undefined],
    );
    app = appAt(url, made.client_id);
    for (const redirect_uri of ['http://localhost:50123/back', 'http://127.0.0.1:2/', 'editor://mcp/back'])
      assert.equal(await statusOf(await connect({ redirect_uri })), 200, redirect_uri);
    for (const redirect_uris of [
      [],
      'text',
      [5],
      ['http://app.example/'],
      ['javascript:alert(1)'],
      ['data:text/html,x'],
      [`${REDIRECT}#x`],
      Array(11).fill(REDIRECT),
      [REDIRECT + 'x'.repeat(500)],
    ])
      assert.equal((await register(url, { redirect_uris })).status, 400, JSON.stringify(redirect_uris));
  });

  it('limits registration, and forgets clients that were never used', async () => {
    const [tokens, unused] = [await connect(), await newApp()];
    await lab.sql("update oauth_records set expires_at = expires_at - interval '25 hours' where kind = 'Client'");
    await purge();
    assert.equal((await (await browser.go(unused.address())).json()).error, 'invalid_client');
    await lab.sql(
      `insert into oauth_records select 'Client', n::text, null, '{}', false, now() + interval '1 hour' from generate_series(1, 10005) n`,
    );
    await lab.sql('update sign_in_failures set failures = 59');
    assert.equal((await register(url)).status, 201);
    assert.deepEqual(await lab.sql("select count(*)::int from oauth_records where kind = 'Client' and not is_used"), [
      { count: 10_000 },
    ]);
    const { status, error } = await register(url);
    assert.deepEqual([status, error], [429, 'too_many_attempts']);
    assert.equal((await app.refresh(tokens)).status, 200);
    await lab.sql("delete from oauth_records where payload = '{}'");
  });

  it("takes consent only from the browser that began, on the server's own page, for the member whom it named", async () => {
    const request = await browser.begin(app.address());
    const statuses = [
      await browser.answer(request, {}, { headers: { authorization: `Bearer ${lab.member.key}` } }),
      await browser.answer(request, {}, { headers: { origin: 'https://other.example' } }),
      await browser.answer(request, { member: (await lab.colleague()).caller.member }),
      await (await browserOf(lab.member)).answer(request),
    ];
    assert.deepEqual(
      statuses.map(({ status }) => status),
      [403, 403, 409, 404],
    );
    assert.deepEqual(await own(), []);
    const { next } = await (await browser.answer(request)).json();
    assert.equal((await browser.answer(request)).status, 404);
    assert.equal((await (await browserOf(lab.member)).go(next)).status, 400);
    assert.match((await browser.go(next)).to, /\?code=/);
    assert.match((await browser.go(app.address({ prompt: 'none' }))).to, /#\/connect\//, 'An earlier consent is never reused.');
  });

  it('takes a code once, from its own client with its verifier', async () => {
    const code = await browser.code(app.address());
    assert.equal((await app.exchange(code, { code_verifier: 'x'.repeat(43) })).error, 'invalid_grant');
    assert.equal((await app.exchange(code, { client_id: (await newApp()).id })).error, 'invalid_grant');
    const tokens = await app.exchange(code);
    assert.equal(await statusOf(tokens), 200);
    assert.deepEqual([(await app.exchange(code)).error, await statusOf(tokens)], ['invalid_grant', 401]);

    const raced = await browser.code(app.address());
    const replies = await Promise.all(Array.from({ length: 6 }, () => app.exchange(raced)));
    assert.ok(replies.filter(({ error }) => error === 'invalid_grant').length >= 5);
    for (const reply of replies) assert.equal(await statusOf(reply), 401);
  });

  it('rotates refresh tokens, and ends the grant when one is used again', async () => {
    const first = await connect();
    const second = await app.refresh(first);
    assert.notEqual(second.refresh_token, first.refresh_token);
    assert.equal(await statusOf(second), 200);
    assert.equal((await app.refresh(first)).error, 'invalid_grant');
    assert.deepEqual([await statusOf(second), (await app.refresh(second)).error, await own()], [401, 'invalid_grant', []]);
    assert.deepEqual(await ended(), [['system', 'reuse']]);
  });

  it('is revoked by the app, the member or an admin, and by nobody else', async () => {
    const [member, other, stranger] = [await lab.colleague(), await lab.colleague(), await lab.server.addMember()];
    const theirs = await browserOf(member);
    const refuses = (status) => (request) => assert.rejects(request, { status });
    for (const end of [
      ({ access_token }) => app.revoke(access_token),
      ({ refresh_token }) => app.revoke(refresh_token),
      (_, id) => member.client.request('DELETE', `/api/me/apps/${id}`),
      (_, id) => lab.admin('DELETE', `/apps/${id}`),
    ]) {
      const tokens = await connect({}, theirs);
      const [{ id }] = await own(member);
      assert.deepEqual([(await lab.admin('GET', '/apps')).items.map((item) => item.id), await own(other)], [[id], []]);
      await (await newApp()).revoke(tokens.refresh_token);
      await refuses(404)(other.client.request('DELETE', `/api/me/apps/${id}`));
      await refuses(403)(lab.as(other)('DELETE', `/apps/${id}`));
      await refuses(404)(lab.as(stranger)('DELETE', `/apps/${id}`));
      assert.equal(await statusOf(tokens), 200);
      await end(tokens, id);
      assert.deepEqual([await statusOf(tokens), (await app.refresh(tokens)).error], [401, 'invalid_grant']);
    }
    assert.deepEqual(
      await ended(),
      ['by_app', 'by_app', 'by_person', 'by_person'].map((reason) => ['member', reason]),
    );
  });

  it('ends for good with a suspension or a removal', async () => {
    for (const end of [
      async (path) => [
        await lab.admin('PATCH', path, { status: 'suspended' }),
        await lab.admin('PATCH', path, { status: 'active' }),
      ],
      (path) => lab.admin('DELETE', path),
    ]) {
      const member = await lab.colleague();
      const tokens = await connect({}, await browserOf(member));
      assert.equal(await statusOf(tokens), 200);
      await end(`/members/${member.caller.member}`);
      assert.deepEqual([await statusOf(tokens), (await app.refresh(tokens)).error], [401, 'invalid_grant']);
    }
    await connect();
    const { org, member } = lab.member.caller;
    const listed = [];
    for (let cursor = ''; cursor !== null;) {
      const page = await lab.admin('GET', `/apps?limit=1&cursor=${cursor}`);
      listed.push(...page.items.map((item) => item.member));
      cursor = page.nextCursor;
    }
    assert.deepEqual(listed, [member]);
    await purge();
    assert.deepEqual(await lab.sql('select member from oauth_grants where org = $1', [org]), [{ member }]);
  });

  it('stops while an admin has it switched off', async () => {
    const [tokens, request] = [await connect(), await browser.begin(app.address())];
    const set = (appSignIn) => lab.admin('PUT', '/plugins/identity', { enabled: true, config: { appSignIn } });
    await set(false);
    assert.deepEqual(
      [await statusOf(tokens), (await app.refresh(tokens)).error, (await browser.answer(request)).status],
      [401, 'invalid_grant', 403],
    );
    assert.equal(await statusOf({ access_token: lab.member.key }), 200);
    await set(true);
    assert.equal(await statusOf(tokens), 200);
  });

  it('keeps a grant in sight after an erasure, exports it without its tokens, and deletes both with the organisation', async () => {
    const tokens = await connect();
    await lab.admin('POST', '/erasures', { member: lab.member.caller.member });
    const [{ id }] = await own();
    const exported = await (
      await lab.fetch('/export', { headers: { authorization: `Bearer ${lab.server.operatorKey}` } })
    ).text();
    assert.match(exported, /oauth_grants/);
    assert.doesNotMatch(exported, /oauth_records|"credentials"/);
    await lab.server.operator.request('PATCH', `/api/orgs/${lab.member.caller.org}`, { suspended: true });
    await lab.server.operator.request('DELETE', `/api/orgs/${lab.member.caller.org}`);
    assert.equal(await statusOf(tokens), 401);
    for (const rows of ['oauth_grants where id', 'oauth_records where grant_id', 'credentials where grant_id'])
      assert.deepEqual(await lab.sql(`select from ${rows} = $1`, [id]), []);
  });

  describeWith('PostgreSQL', 'on several replicas', () => {
    const replica = (env) => lab.start({ env: { ...lab.storage.env, FFAI_PUBLIC_URL: url, ...env } });

    it('reads a metadata document through the egress guard, and prints no warning', async () => {
      const [key, cert] = ['key', 'cert'].map((name) => join(newFolder(), name));
      const options =
        'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
      execFileSync('openssl', [...options.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
      let connections = 0;
      const site = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, ({ url: path }, response) => {
        if (path === '/moved') return response.writeHead(302, { location: '/app' }).end();
        const more = { '/copy': { client_id: `${origin}/app` }, '/large': { padding: 'x'.repeat(100_000) } }[path];
        response.end(
          JSON.stringify({
            client_id: origin + path,
            client_name: 'Described',
            redirect_uris: ['http://127.0.0.1/callback'],
            ...more,
          }),
        );
      }).on('connection', () => connections++);
      await once(site.listen(0, '127.0.0.1'), 'listening');
      const origin = `https://127.0.0.1:${site.address().port}`;
      const allowed = await serve(
        envOf(lab.storage, { FFAI_PUBLIC_URL: url, FFAI_EGRESS_ALLOW: '127.0.0.1', NODE_EXTRA_CA_CERTS: cert }),
      );
      try {
        const errorOf = async (path, at) => (await (await browser.go(appAt(url, origin + path).address(), { at })).json()).error;
        assert.deepEqual([await errorOf('/app', url), connections], ['invalid_client', 0]);
        for (const path of ['/moved', '/copy', '/large']) assert.equal(await errorOf(path, allowed.url), 'invalid_client', path);
        app = appAt(url, `${origin}/app`);
        const code = await browser.code(app.address({ resource: undefined }), { at: allowed.url });
        assert.equal((await app.exchange(code, {}, allowed.url)).status, 200);
        assert.deepEqual(
          (await own()).map(({ name, resource }) => [name, resource]),
          [['Described', '/mcp']],
        );
        assert.doesNotMatch(allowed.out + allowed.err, /oidc-provider/);
      } finally {
        await allowed.kill();
        site.close().closeAllConnections();
      }
    });

    it('takes each step on any of them, checks a token from memory, and stops it everywhere', async () => {
      const other = await replica();
      try {
        const tokens = await connect();
        assert.equal(await statusOf(tokens, '/probe', other.url), 200);
        assert.equal((await other.service('contributions')).plugins().find(({ id }) => id === 'oauth').active, false);
        await lab.sql('alter table credentials rename to hidden');
        const status = await statusOf(tokens, '/probe', other.url);
        await lab.sql('alter table hidden rename to credentials');
        assert.equal(status, 200);

        const back = await browser.finish(await browser.begin(app.address()), {}, { at: other.url });
        assert.equal((await app.refresh(await app.exchange(back.searchParams.get('code')), {}, other.url)).status, 200);
        await app.revoke(tokens.refresh_token);
        while ((await statusOf(tokens, '/probe', other.url)) !== 401) await sleep(20);
      } finally {
        await other.stop();
      }
    });

    it('keeps tokens and waiting requests through a rotation of the root key', async () => {
      const [tokens, request] = [await connect(), await browser.begin(app.address())];
      const rotated = await replica({ FFAI_ROOT_KEY: '7a'.repeat(32), FFAI_ROOT_KEY_PREVIOUS: '5e'.repeat(32) });
      try {
        assert.equal(await statusOf(await app.refresh(tokens, {}, rotated.url), '/probe', rotated.url), 200);
        assert.ok((await browser.finish(request, {}, { at: rotated.url })).searchParams.has('code'));
      } finally {
        await rotated.stop();
      }
    });
  });
});

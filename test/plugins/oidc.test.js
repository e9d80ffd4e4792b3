import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { useLab } from '../support/lab.js';
import { signInWith } from '../support/peers.js';
import { anyStorage } from '../support/storage.js';

const SECRET = 'the-client-secret-0123456789';

/** Follows redirects with a jar of cookies, as a browser does. `stopAt` ends it before an address. */
function browser(jar = new Map()) {
  return async (start, { stopAt, headers } = {}) => {
    for (let url = start; ;) {
      if (stopAt && url.includes(stopAt)) return url;
      const response = await fetch(url, { redirect: 'manual', headers: { cookie: [...jar.values()].join('; '), ...headers } });
      for (const cookie of response.headers.getSetCookie()) jar.set(cookie.split('=')[0], cookie.split(';')[0]);
      if (!response.headers.has('location')) return Object.assign(response, { address: url });
      url = new URL(response.headers.get('location'), url).href;
    }
  };
}

describe('Sign-in with OpenID Connect', () => {
  const lab = useLab({ env: { FFAI_EGRESS_ALLOW: '127.0.0.1' } });
  let server, issuer, claims;

  before(async () => {
    server = createServer();
    await once(server.listen(0, '127.0.0.1'), 'listening');
    issuer = `http://127.0.0.1:${server.address().port}`;
    const provider = new Provider(issuer, {
      clients: [{ client_id: 'ffai', client_secret: SECRET, redirect_uris: [`${lab.server.url}/api/sign-in/oidc-callback`] }],
      jwks: { keys: [generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })] },
      cookies: { keys: ['for tests'] },
      pkce: { required: () => true },
      features: { devInteractions: { enabled: false } },
      claims: {
        openid: ['sub'],
        email: ['email', 'email_verified', 'xms_edov'],
        profile: ['name', 'preferred_username', 'groups', 'roles', 'tid', 'oid', 'hasgroups'],
      },
      ttl: Object.fromEntries(['AccessToken', 'Grant', 'IdToken', 'Interaction', 'Session'].map((name) => [name, 600])),
      // The product asks the UserInfo endpoint only for claims that the ID token lacks. Entra ID puts them in the token.
      conformIdTokenClaims: false,
      findAccount: (_context, accountId) => ({
        accountId,
        claims: (use) => (use === 'id_token' && !claims.tid ? { sub: accountId } : claims),
      }),
    });
    const handle = provider.callback();
    server.on('request', async (request, response) => {
      if (!request.url.startsWith('/interaction')) return handle(request, response);
      const grant = new provider.Grant({ accountId: claims.sub, clientId: 'ffai' });
      grant.addOIDCScope('openid email profile');
      await provider.interactionFinished(request, response, {
        login: { accountId: claims.sub },
        consent: { grantId: await grant.save() },
      });
    });
  });
  after(() => server.close().closeAllConnections());

  const configure = (more, admin = lab.admin) =>
    admin('PUT', '/plugins/oidc', { enabled: true, config: { issuer, clientId: 'ffai', clientSecret: SECRET, ...more } });
  const start = (org = lab.member.caller.org) => `${lab.server.url}/api/sign-in/oidc/${org}`;
  beforeEach(async () => [await configure(), await lab.sql('delete from sign_in_failures')]);

  /** The member who is then signed in, or the code of the refusal. */
  async function signIn(given, go = browser(), address = start()) {
    claims = given;
    const response = await go(address);
    return response.ok ? (await (await go(`${lab.server.url}/api/me`)).json()).member : (await response.json()).code;
  }

  it('matches by a verified address once, and from then on by issuer and subject alone', async () => {
    const { id } = await lab.admin('POST', '/invitations', { email: 'known@example.com' });
    assert.equal(await signIn({ sub: 'one', email: 'known@example.com', email_verified: false }), 'not_a_member');
    assert.equal((await signIn({ sub: 'one', email: 'Known@example.com', email_verified: true })).id, id);
    assert.equal((await signIn({ sub: 'one', email: 'renamed@example.com' })).id, id);
    assert.equal(await signIn({ sub: 'two', email: 'known@example.com', email_verified: true }), 'already_linked');
    assert.deepEqual(
      (await lab.events()).map(({ type }) => type).filter((type) => type.includes('sign')),
      ['sign_in.refused', 'member.signed_in', 'member.signed_in', 'sign_in.refused'],
    );
    await lab.admin('PATCH', `/members/${id}`, { status: 'suspended' });
    assert.equal(await signIn({ sub: 'one' }), 'suspended');
  });

  it('provisions on first sign-in if asked, and follows the groups at each', async () => {
    await configure({ provision: true, domains: ['Example.com'] });
    await lab.admin('PUT', '/roles/auditor', { groups: ['compliance'] });
    const person = { sub: 'new', email: 'new@example.com', email_verified: true, name: 'New Person' };
    assert.equal(await signIn({ ...person, email: 'new@notexample.com' }), 'not_a_member');
    const first = await signIn({ ...person, groups: ['compliance', 'other'] });
    assert.deepEqual([first.name, first.roles], ['New Person', ['member', 'auditor']]);
    assert.deepEqual((await signIn(person)).roles, ['member']);
  });

  it("reads Entra ID's claims, whose address counts only when the domain's owner is verified", async () => {
    await configure({ provision: true });
    await lab.admin('PUT', '/roles/auditor', { groups: ['Audit.Reader'] });
    const { id } = await lab.admin('POST', '/members', { email: 'synced@example.com', externalId: 'object-1' });
    const { member: admin } = await lab.member.client.me();
    const synced = await signIn({ sub: 'pairwise-1', tid: 'tenant', oid: 'object-1', roles: ['Audit.Reader'] });
    assert.deepEqual([synced.id, synced.roles], [id, ['member', 'auditor']]);
    const pretender = await signIn({
      sub: 'pairwise-2',
      tid: 'tenant',
      oid: 'object-2',
      email: admin.email,
      preferred_username: admin.email,
    });
    assert.deepEqual([pretender.roles, pretender.email.endsWith('@unverified.invalid')], [['member'], true]);
    assert.equal(
      (await signIn({ sub: 'pairwise-3', tid: 'tenant', oid: 'object-3', email: admin.email, xms_edov: true })).id,
      admin.id,
    );
    assert.equal(await signIn({ sub: 'pairwise-1', tid: 'tenant', oid: 'object-1', hasgroups: true }), 'too_many_groups');
  });

  it('lets a member who came by link join their account, and lists their organisations', async () => {
    const { id, link } = await lab.admin('POST', '/invitations', { email: 'linked@example.com' });
    const go = browser(new Map([['ffai_session', (await signInWith(lab.server.url, link)).cookie]]));
    await signIn({ sub: 'joined' }, go, `${lab.server.url}/api/me/oidc`);
    assert.equal((await signIn({ sub: 'joined' })).id, id);

    const elsewhere = await lab.server.addMember();
    await configure({ provision: true }, lab.as(elsewhere));
    assert.notEqual((await signIn({ sub: 'joined' }, go, start(elsewhere.caller.org))).id, id);
    assert.equal((await (await go(`${lab.server.url}/api/me/organisations`)).json()).organisations.length, 2);
    const othersOf = async (visit) => (await (await visit(`${lab.server.url}/api/sign-in`)).json()).others;
    const [fresh, name] = [browser(), 'Test organisation'];
    await signIn({ sub: 'joined' }, fresh);
    assert.deepEqual(await othersOf(go), [{ id: lab.member.caller.org, name }]);
    assert.deepEqual(await othersOf(fresh), [{ id: elsewhere.caller.org, name, url: start(elsewhere.caller.org) }]);
    await lab.as(elsewhere)('PUT', '/plugins/oidc', { enabled: false });
    assert.deepEqual(await othersOf(fresh), []);
    await lab.admin('DELETE', `/members/${id}/oidc`);
    assert.equal(await signIn({ sub: 'joined' }), 'not_a_member');
  });

  it('refuses a callback in another browser, with another state, or a second time, and tells a person on the page', async () => {
    await configure({ provision: true });
    claims = { sub: 'careful' };
    const jar = new Map();
    const callback = await browser(jar)(start(), { stopAt: '/oidc-callback?' });
    const codeOf = async (cookies, url) => (await (await browser(new Map(cookies))(url)).json()).code;
    assert.equal(await codeOf([], callback), 'sign_in_expired');
    assert.equal(await codeOf(jar, callback.replace(/state=./, 'state=!')), 'provider_refused');
    assert.equal((await browser(new Map(jar))(callback)).status, 200);
    assert.equal(await codeOf(jar, callback), 'provider_refused');
    assert.match((await browser()(callback, { headers: { accept: 'text/html' } })).address, /\/#problem=sign_in_expired$/);
  });

  it('keeps the client secret in the vault, and the provider behind the egress guard', async () => {
    assert.equal((await lab.admin('GET', '/plugins/oidc')).config.clientSecret, 'secret://oidc.clientSecret');
    assert.equal((await lab.admin('GET', '/oidc')).signInUrl, start());
    await configure({ issuer: issuer.replace('127.0.0.1', 'http-only.example') }).then(assert.fail, ({ code }) =>
      assert.equal(code, 'invalid_config'),
    );
    const closed = await lab.start(await anyStorage());
    try {
      const admin = await closed.addMember();
      await configure({}, lab.as(admin));
      await assert.rejects(lab.as(admin)('GET', '/oidc'), /FFAI_EGRESS_ALLOW/);
    } finally {
      await closed.stop();
    }
  });
});

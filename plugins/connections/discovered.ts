// The code flow for a protected resource, which names its authorisation server itself (RFC 9728).
import { hash, randomBytes } from 'node:crypto';
import * as oauth from '@modelcontextprotocol/client';
import { Problem, isProblem, messageOf, resolveConfig, textOf, type SourcedConnection } from 'ffai-agent/sdk';
import type { Used } from './catalog.ts';
import { CALLBACK, CLIENT_DOCUMENT, clientMetadataOf } from './client.ts';
import { tokensOf, type Authority, type Flow, type Pending, type Tokens } from './flow.ts';

const REQUEST_MS = 15_000;
const KEPT = [
  'issuer',
  'token_endpoint',
  'token_endpoint_auth_methods_supported',
  'authorization_response_iss_parameter_supported',
];

const only = <T extends object>(value: T, keys: string[]): T =>
  Object.fromEntries(Object.entries(value).filter(([key]) => keys.includes(key))) as T;

export class Discovered implements Flow {
  readonly #used: Used;
  readonly #org: string;
  readonly #spec: SourcedConnection['spec'];

  constructor(used: Used, org: string, spec: SourcedConnection['spec']) {
    this.#used = used;
    this.#org = org;
    this.#spec = spec;
  }

  begin(redirectUrl: string, more?: string): Promise<Pending & { url: string }> {
    return this.#begin(redirectUrl, more).catch((error: unknown) => {
      if (isProblem(error) && error.status < 500) throw error;
      const why = this.#used.redaction.text(messageOf(error)).slice(0, 300);
      throw new Problem(409, 'discovery_failed', `Signing in to ${this.#spec.title} could not be started: ${why}`);
    });
  }

  async finish({ searchParams: given }: URL, { verifier, state, authority }: Pending): Promise<Tokens> {
    const { url, metadata, resource } = authority!;
    const [code, iss] = [given.get('code'), given.get('iss') ?? undefined];
    if (given.get('state') !== state) throw new Error('the reply belongs to another sign-in');
    // First, since an error from another issuer must not be shown either.
    oauth.validateAuthorizationResponseIssuer({
      iss,
      expectedIssuer: metadata?.issuer,
      issParameterSupported: metadata?.authorization_response_iss_parameter_supported === true,
    });
    if (!code) throw new Error(given.get('error') ?? 'no code');
    const tokens = await oauth.exchangeAuthorization(url, {
      metadata,
      clientInformation: await this.#clientAt(authority!),
      authorizationCode: code,
      iss,
      codeVerifier: verifier,
      redirectUri: this.#used.http.url + CALLBACK,
      resource,
      fetchFn: this.#fetch,
    });
    return { ...tokensOf(tokens), authority };
  }

  async refresh({ refresh, authority }: Tokens): Promise<Tokens> {
    const [{ url, metadata, resource }, clientInformation] = [authority!, await this.#clientAt(authority!)];
    return tokensOf(
      await oauth.refreshAuthorization(url, {
        metadata,
        clientInformation,
        refreshToken: refresh!,
        resource,
        fetchFn: this.#fetch,
      }),
    );
  }

  #reach(url: string | URL, init?: RequestInit): ReturnType<Used['egress']['fetch']> {
    const way = new URL(url).host === this.#spec.privateHost ? 'fetchAnywhere' : 'fetch';
    return this.#used.egress[way](String(url), { ...init, redirect: 'manual', signal: AbortSignal.timeout(REQUEST_MS) } as never);
  }

  readonly #fetch: oauth.FetchLike = async (url, init) => {
    const response = await this.#reach(url, init);
    return new Response((await textOf(response, 1024 * 1024)) || null, {
      status: response.status,
      headers: [...response.headers],
    });
  };

  async #begin(redirectUrl: string, more?: string): Promise<Pending & { url: string }> {
    const [{ resource: address, scopes }, fetchFn] = [this.#spec, this.#fetch];
    // A request without a token is refused with the place of the metadata, and the scope that is needed.
    const refusal = await this.#reach(address, {
      method: 'POST',
      headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
      body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'tools/list' }),
    });
    await refusal.body?.cancel();
    const { resourceMetadataUrl, scope: needed } = oauth.extractWWWAuthenticateParams(refusal as never);
    const found = await oauth.discoverOAuthServerInfo(address, { resourceMetadataUrl, fetchFn });
    const { authorizationServerUrl: url, authorizationServerMetadata: metadata, resourceMetadata } = found;
    const resource = resourceMetadata?.resource ?? address;
    if (!oauth.checkResourceAllowed({ requestedResource: address, configuredResource: resource }))
      throw new Error(`its metadata is for ${resource}, which is another server.`);
    const usual = scopes?.join(' ') || needed || resourceMetadata?.scopes_supported?.join(' ');
    const offline = usual && metadata?.scopes_supported?.includes('offline_access') ? 'offline_access' : undefined;
    const scope = oauth.computeScopeUnion(usual, more, offline);
    const authority: Authority = {
      url,
      metadata: metadata && only(metadata, KEPT),
      resource,
      scope,
      client: await this.#newClient(found, scope),
    };
    const state = randomBytes(32).toString('base64url');
    const clientInformation = await this.#clientAt(authority);
    const { authorizationUrl, codeVerifier } = await oauth.startAuthorization(url, {
      metadata,
      clientInformation,
      redirectUrl,
      scope,
      state,
      resource,
    });
    oauth.assertSecureTokenEndpoint(authorizationUrl);
    return { url: authorizationUrl.href, verifier: codeVerifier, state, authority };
  }

  /** Each grant has a registration of its own, so one that the server forgets costs nobody else theirs. */
  async #newClient(found: oauth.OAuthServerInfo, scope?: string): Promise<Authority['client']> {
    const [{ url }, { authorizationServerUrl, authorizationServerMetadata: metadata }] = [this.#used.http, found];
    if (this.#spec.clientId) return undefined;
    if (metadata?.client_id_metadata_document_supported && url.startsWith('https:')) return { client_id: url + CLIENT_DOCUMENT };
    if (metadata && !metadata.registration_endpoint)
      throw new Error('it registers no clients, so an admin must give a client id.');
    const client = await oauth.registerClient(authorizationServerUrl, {
      metadata,
      clientMetadata: clientMetadataOf(url),
      scope,
      fetchFn: this.#fetch,
    });
    return only(client, ['client_id', 'client_secret', 'token_endpoint_auth_method']);
  }

  /** An admin's client stays with the authorisation server that it was first used at, whatever the resource says later. */
  async #clientAt({ client, url }: Authority): Promise<oauth.OAuthClientInformation> {
    if (client) return client;
    const [{ vault, database, secrets }, { clientId, secret, resource, title }] = [this.#used, this.#spec];
    const label = `connection client ${hash('sha256', JSON.stringify([resource, clientId]))}`;
    const first = await vault.readPrivate<string>(this.#org, label);
    if (first === undefined) await database.unscoped().transaction((store) => vault.keepPrivate(this.#org, label, url, store));
    else if (first !== url)
      throw new Problem(
        409,
        'not_set_up',
        `${title} has moved to another authorisation server. An admin must give a client id for that one.`,
      );
    return resolveConfig({ client_id: clientId, client_secret: secret }, await secrets.of(this.#org));
  }
}

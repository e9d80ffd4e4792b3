import { Problem, definePlugin, isProblem, messageOf, validatorFor, type PluginInfo, type Web } from 'ffai-agent/sdk';
import { replyOf } from './reply.ts';

const REQUEST = {
  type: 'object',
  additionalProperties: false,
  properties: {
    method: { type: 'string', pattern: '^[A-Za-z]{3,10}$' },
    headers: { type: 'object', additionalProperties: { type: 'string' } },
    body: true,
  },
};

/** A grant names a host, with its port unless that is the usual one. `*.` stands for any subdomain. */
const covers = (plugin: PluginInfo, kind: string, { host }: URL): boolean =>
  (plugin.lock.grants ?? []).some(
    (grant) => grant === `${kind}:${host}` || (grant.startsWith(`${kind}:*.`) && host.endsWith(grant.slice(`${kind}:*`.length))),
  );

const refused = (message: string): Problem => new Problem(403, 'not_granted', message);

export default definePlugin<'egress' | 'credentials' | 'redaction'>(({ egress, credentials, redaction }) => {
  const webFor = (plugin: PluginInfo): Web => ({
    async fetch(call, address, given) {
      const request =
        given?.headers instanceof Headers ? { ...given, headers: Object.fromEntries(given.headers) } : (given ?? {});
      const problem =
        validatorFor(REQUEST)(request) ??
        (URL.canParse(address) && /^https?:/i.test(address) ? undefined : 'The address must start with https://.');
      if (problem) throw new Problem(400, 'invalid_request', problem);
      const [url, { method = 'GET', headers: own, body }] = [new URL(address), request];
      if (!covers(plugin, 'fetch', url))
        throw refused(`The plugin ${plugin.id} is not granted "fetch:${url.host}". Ask for it under "grants" in the manifest.`);
      const headers = new Headers(own);
      const isOverridden = [...headers.keys()].some((name) => /^(x-http-method|x-method-override|host$)/.test(name));
      const isWriting = call.effect === 'write' || call.effect === 'destructive' || plugin.isGranted('fetch-any-method');
      if (headers.has('host') || (!isWriting && (isOverridden || !['GET', 'HEAD'].includes(method.toUpperCase())))) {
        throw refused(
          'Only a tool that declares that it writes can send anything but a plain GET, unless the plugin is granted "fetch-any-method".',
        );
      }
      const isPrivate = covers(plugin, 'private', url);
      const credential = await credentials.for(plugin.id, call, url);
      if (credential && url.protocol !== 'https:' && !isPrivate) throw refused('A credential is sent over https alone.');
      for (const [name, value] of Object.entries(credential?.headers ?? {})) headers.set(name, value);
      const isRaw =
        typeof body === 'string' || body instanceof URLSearchParams || body instanceof ArrayBuffer || ArrayBuffer.isView(body);
      if (body !== undefined && !isRaw && !headers.has('content-type')) headers.set('content-type', 'application/json');

      const init: Parameters<typeof egress.fetch>[1] = {
        method: method.toUpperCase(),
        headers: [...headers],
        body: isRaw ? (body as string | Uint8Array) : JSON.stringify(body),
        redirect: 'manual',
        signal: call.signal,
      };
      const values = credential?.values ?? [];
      try {
        const response = await (isPrivate ? egress.fetchAnywhere(url.href, init) : egress.fetch(url.href, init));
        return await replyOf(response, redaction, values);
      } catch (error) {
        throw isProblem(error)
          ? error
          : new Error(
              `${url.host} could not be reached (${((error as Error).cause as { code?: string } | undefined)?.code ?? redaction.values(messageOf(error), values)}).`,
            );
      }
    },
  });

  return { services: { web: (consumer) => webFor(consumer!) } };
});

// The vendors on loopback, each under a path of its name. Each refuses what the real one does, and signs its own thinking.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as textOf } from 'node:stream/consumers';
import { useLab } from './lab.js';
import { chatStream, messagesStream, responsesStream } from './streams.js';
import * as rules from './vendor-rules.js';

const STREAMS = { completions: chatStream, messages: messagesStream, responses: responsesStream };

export const MODELS = {
  anthropic: 'anthropic/claude-opus-5-5',
  openai: 'openai/gpt-5.6',
  gemini: 'gemini/gemini-3-pro',
  qwen: 'qwen/qwen3-max',
  deepseek: 'deepseek/deepseek-v4-pro',
  azure: 'azure/gpt-5.6',
};

/** The operator's profiles of the four vendors, all at one address. */
export const envFor = (urlOf) => ({
  FFAI_LLM_EGRESS_COMPLIANCE_CLEARED: 'true',
  ...Object.fromEntries(
    Object.entries({ OPENAI: 'openai', ANTHROPIC: 'anthropic', GEMINI: 'gemini', DASHSCOPE: 'qwen' }).flatMap(
      ([prefix, name]) => [
        [`${prefix}_BASE_URL`, urlOf(name)],
        [`${prefix}_API_KEY`, `${name}-key-for-tests`],
      ],
    ),
  ),
});

/**
 * A step is a reply's parts (see streams.js), or a function of the request and the response that returns them or answers
 * itself. Parts that end in `'hang'` are sent without their ending. `pages` answers what is not a conversation, by path.
 */
export async function startVendors() {
  const vendors = { requests: [], refusals: [], steps: [], pages: {}, issued: new Map() };

  function sign(parts, { vendor, body }) {
    const issue = (thinking) => {
      const signature = randomUUID();
      vendors.issued.set(signature, { vendor, thinking, body });
      return signature;
    };
    const first = parts.find(({ name }) => name);
    return parts.map((part) => {
      if (vendor === 'gemini' && part === first) return { ...part, extra: { google: { thought_signature: issue() } } };
      return 'thinking' in part ? { signature: issue(part.thinking), ...part } : part;
    });
  }

  const server = createServer(async (incoming, response) => {
    const text = await textOf(incoming).catch(() => undefined);
    if (text === undefined) return;
    const { pathname, searchParams: query } = new URL(incoming.url, vendors.url);
    const [, vendor, ...path] = pathname.split('/');
    const request = { vendor, pathname, query, method: incoming.method, headers: incoming.headers };
    vendors.requests.push(request);
    const stream = STREAMS[path.at(-1)];
    try {
      request.body =
        text &&
        JSON.parse(text, (_key, value) => {
          if (typeof value === 'string' && !value.isWellFormed()) throw new Error('no low surrogate in string');
          return value;
        });
      if (!stream)
        return void response
          .writeHead(vendors.pages[pathname] ? 200 : 404)
          .end(JSON.stringify(vendors.pages[pathname]?.(request)));
      const issued = new Map([...vendors.issued].filter(([, made]) => made.vendor === vendor));
      (rules[vendor] ?? rules.compatible)(request.body, { headers: incoming.headers, issued });
    } catch (error) {
      vendors.refusals.push(`${vendor}: ${error.message}`);
      const body = { error: { type: 'invalid_request_error', message: error.message } };
      return void response.writeHead(400).end(JSON.stringify(vendor === 'gemini' ? [body] : body));
    }
    const step = vendors.steps.shift() ?? [{ text: 'Done.' }];
    const parts = typeof step === 'function' ? await step(request, response) : step;
    if (!parts) return;
    const frames = stream(
      sign(
        parts.filter((part) => part !== 'hang'),
        request,
      ),
      request.body,
    );
    if (parts.includes('hang')) response.write(frames.slice(0, vendor === 'openai' ? -2 : -3).join(''));
    else response.end(frames.join(''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(vendors, {
    url: `http://127.0.0.1:${server.address().port}`,
    script: (...steps) => Object.assign(vendors, { steps, requests: [], refusals: [] }),
    stop: () => server.close().closeAllConnections(),
  });
}

/** A lab whose organisations reach every one of `MODELS`. `lab.vendors` is the server. */
export function useVendors(options) {
  const env = { FFAI_EGRESS_ALLOW: '127.0.0.1', FFAI_MODEL: MODELS.anthropic };
  let vendors;
  before(async () => {
    vendors = await startVendors();
    Object.assign(
      env,
      envFor((name) => `${vendors.url}/${name}/v1`),
    );
  });
  const lab = useLab({ env, ...options });
  lab.addProfile = (preset, more) =>
    lab.admin('PUT', `/profiles/${preset}`, {
      provider: 'compatible',
      preset,
      baseUrl: `${vendors.url}/${preset}/v1`,
      apiKey: `${preset}-key-for-tests`,
      ...more,
    });
  /** Says what a model can do, as an admin would. */
  lab.define = (name, facts) => {
    const [profile, model] = (MODELS[name] ?? name).split('/');
    const models = { [model]: facts };
    return ['deepseek', 'azure', 'litellm'].includes(profile)
      ? lab.addProfile(profile, { models })
      : lab.admin('PUT', `/profiles/${profile}`, { models });
  };
  beforeEach(async () => {
    lab.vendors = Object.assign(vendors.script(), { pages: {} });
    for (const preset of ['deepseek', 'azure']) await lab.addProfile(preset);
  });
  after(() => vendors.stop());
  return lab;
}

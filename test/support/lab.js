// A test server with a plugin whose tools and hooks each test can fill in.
import { startTestServer } from 'ffai-agent/sdk/testing';
import { anyStorage } from './storage.js';
import { sessionOf } from './turns.js';

const ANY = { type: 'object' };
const tool = (effect, more) => ({ description: 'For tests.', effect, input: ANY, ...more });

export const TOOLS = {
  read: tool('read'),
  remote: tool('read', { external: true }),
  write: tool('write', { preview: 'Write {what} for {whom}.' }),
  other: tool('write'),
  again: tool('write', { repeatable: true }),
  beside: tool('write', { concurrent: true }),
  destroy: tool('destructive'),
  inner: tool('internal'),
  fragile: tool('read', { cancelsBatch: true }),
  hasty: tool('read', { timeoutMs: 50 }),
  hastyWrite: tool('write', { timeoutMs: 50 }),
  guarded: tool('read', { permission: 'lab.guarded' }),
  typed: tool('read', {
    input: {
      type: 'object',
      required: ['order'],
      properties: { order: { type: 'object', properties: { count: { type: 'integer', minimum: 1 } } } },
    },
    output: { type: 'object', required: ['total'] },
  }),
};

const HOOKS = {
  first: { event: 'PreToolUse', if: 'lab_*' },
  second: { event: 'PreToolUse' },
  narrow: { event: 'PreToolUse', if: 'lab_other' },
  after: { event: 'PostToolUse' },
  failure: { event: 'PostToolUseFailure' },
  behind: { event: 'PostToolUse', if: 'lab_again', background: true },
};

/**
 * Starts a server for the suite, and gives each test a member of a new organisation and a session. `lab.ran` lists the
 * calls that reached a handler.
 */
export function useLab({ storage = anyStorage, plugins = [], env = {}, ...options } = {}) {
  const lab = { tools: {}, hooks: {}, ran: [] };
  const each = (specs, handler) => Object.fromEntries(Object.keys(specs).map((name) => [name, handler(name)]));
  const plugin = () => ({
    manifest: {
      id: 'lab',
      config: {
        type: 'object',
        properties: {
          queue: { type: 'string', default: 'help' },
          key: { type: 'string' },
          pin: { type: 'string', pattern: '^\\d+$', writeOnly: true },
        },
      },
      uses: ['turns', 'tools', 'models', 'audit', 'events', 'hooks', 'log'],
      contributes: { tools: TOOLS, hooks: HOOKS },
    },
    factory(services) {
      lab.services = services;
      return {
        tools: each(TOOLS, (name) => (input, call) => {
          lab.ran.push({ name, input });
          return lab.tools[name] ? lab.tools[name](input, call) : { ok: name };
        }),
        hooks: each(HOOKS, (name) => (payload, call) => lab.hooks[name]?.(payload, call)),
      };
    },
  });

  lab.start = (more) =>
    startTestServer({
      home: lab.storage.home,
      env: { ...lab.storage.env, ...env },
      plugins: [plugin(), ...plugins],
      model: lab.model,
      ...options,
      ...more,
    });
  lab.sql = async (text, values) => (await lab.server.service('database')).unscoped().query(text, values);
  lab.colleague = (role) => lab.server.addMember({ org: lab.member.caller.org, role });
  lab.as =
    ({ client, caller }) =>
    (method, path, body) =>
      client.request(method, `/api/orgs/${caller.org}${path}`, body);
  lab.events = async (query = '') => (await lab.member.client.all(`/api/orgs/${lab.member.caller.org}/audit?${query}`)).reverse();
  /** For what is not JSON: files in, files out, redirects. */
  lab.fetch = (path, init) =>
    fetch(`${lab.server.url}/api/orgs/${lab.member.caller.org}${path}`, {
      ...init,
      headers: { authorization: `Bearer ${lab.member.key}`, ...init?.headers },
    });
  lab.newSession = (member = lab.member) => sessionOf(member.client);
  lab.admin = (...request) => lab.as(lab.member)(...request);

  before(async () => {
    lab.storage = await storage();
    lab.server = await lab.start();
    lab.model = lab.server.model;
  });
  beforeEach(async () => {
    Object.assign(lab, { tools: {}, hooks: {}, ran: [], member: await lab.server.addMember() });
    lab.session = lab.newSession();
    lab.model.script();
  });
  after(() => lab.server?.stop());
  return lab;
}

/** A scripted reply that makes these calls, each a name or `[name, input]`. */
export const calls = (...list) => ({
  calls: list.map((call) => [call].flat()).map(([name, input]) => ({ name: name.includes('_') ? name : `lab_${name}`, input })),
});

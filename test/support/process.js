// The product as its users run it: `ffai` in a process of its own.
import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { Client } from 'ffai-agent/sdk/client';
import { freePort } from './postgres.js';

export const COMMAND = join(import.meta.dirname, '../../bin/ffai.js');
export const fixture = (name) => join(import.meta.dirname, '../fixtures', name);
const OPERATOR_KEY = 'operator-key-for-tests-0123456789';

export const envOf = ({ home, env }, more) => ({
  PATH: process.env.PATH,
  NODE_OPTIONS: process.env.NODE_OPTIONS,
  FFAI_HOME: home,
  PORT: '0',
  FFAI_ROOT_KEY: '5e'.repeat(32),
  FFAI_OPERATOR_KEY: OPERATOR_KEY,
  ...env,
  ...more,
});

export const ffai = (env, ...args) =>
  new Promise((resolve) =>
    execFile(process.execPath, [COMMAND, ...args], { env }, (error, out, err) => resolve({ code: error?.code ?? 0, out, err })),
  );

/** A server that keeps its address across `kill` and `start`. `prefix` runs it under another program. */
export async function serve(env, prefix = [], command = COMMAND) {
  const port = await freePort();
  const baseUrl = `http://127.0.0.1:${port}`;
  let child;
  let exited;
  const server = {
    url: baseUrl,
    operator: new Client({ baseUrl, key: OPERATOR_KEY }),
    client: ({ key }) => new Client({ baseUrl, key }),
    async start() {
      const [program, ...args] = [...prefix, process.execPath, command, 'serve'];
      child = spawn(program, args, { env: { ...env, PORT: port } });
      exited = once(child, 'exit');
      [server.out, server.err] = ['', ''];
      child.stderr.on('data', (text) => (server.err += text));
      const listening = new Promise((resolve) =>
        child.stdout.on('data', (text) => (server.out += text).includes('listening on') && resolve()),
      );
      if (await Promise.race([listening, exited])) throw new Error(`The server did not start: ${server.err}`);
      return server;
    },
    pid: () => child.pid,
    signal: (name) => child.kill(name),
    kill: (name = 'SIGKILL') => (child.kill(name), exited),
    /** An admin of a new organisation that has these plugins on, each `id: config`. */
    async addMember(plugins = {}) {
      const { id: org } = await server.operator.request('POST', '/api/orgs', { name: 'Test' });
      for (const [id, config] of Object.entries(plugins))
        await server.operator.request('PUT', `/api/orgs/${org}/plugins/${id}`, { enabled: true, config });
      const { id } = await server.operator.request('POST', `/api/orgs/${org}/members`, {
        email: `${randomUUID()}@example.com`,
        role: 'admin',
      });
      const { key } = await server.operator.request('POST', `/api/orgs/${org}/members/${id}/keys`, {});
      return { org, id, key, client: new Client({ baseUrl, key }) };
    },
  };
  return server.start();
}

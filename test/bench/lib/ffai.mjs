// FFAI Agent as a contestant: this checkout (or the built one in FFAI_PROJECT), with its default plugins,
// driven through its public interface by 128 members of 8 organisations.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { MODEL_ID } from './script.mjs';

const ORGANISATIONS = 8;
const MEMBERS_EACH = 16;
const OPERATOR_KEY = randomBytes(24).toString('hex');

async function createMemberKeys(url) {
  const call = async (method, path, body) => {
    const headers = { 'content-type': 'application/json', authorization: `Bearer ${OPERATOR_KEY}` };
    const response = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text && JSON.parse(text);
  };
  const keys = [];
  for (let o = 0; o < ORGANISATIONS; o++) {
    const org = `/api/orgs/${(await call('POST', '/api/orgs', { name: `Org ${o}` })).id}`;
    await call('PUT', `${org}/plugins/bench`, { enabled: true });
    for (let m = 0; m < MEMBERS_EACH; m++) {
      const member = await call('POST', `${org}/members`, { email: `member${m}@org${o}.example`, role: 'member' });
      keys[m * ORGANISATIONS + o] = (await call('POST', `${org}/members/${member.id}/keys`, {})).key;
    }
  }
  return keys;
}

/** Hands sessions to members in rotation, which keeps each under its cap on concurrent turns. */
function protocolFor(keys) {
  const owners = new Map();
  return {
    turn(sessionId, text) {
      if (!owners.has(sessionId)) owners.set(sessionId, keys[owners.size % keys.length]);
      const headers = { accept: 'text/event-stream', authorization: `Bearer ${owners.get(sessionId)}` };
      return { path: `/api/sessions/${sessionId}/messages`, body: { text }, headers };
    },
    textOf: (event) => (event.type === 'assistant_text' ? event.text : ''),
    isToolResult: (event) => event.type === 'tool_result' && !event.isError,
    isEnd: (event) => event.type === 'result' && event.subtype === 'end_turn',
  };
}

export function prepareFfai(start, { MODEL_URL, DATABASE_URL }) {
  const command = resolve(process.env.FFAI_PROJECT ?? join(import.meta.dirname, '../../..'), 'bin/ffai.js');
  const env = {
    DATABASE_URL,
    PORT: '0',
    FFAI_HOME: mkdtempSync(join(tmpdir(), 'ffai-bench-')),
    FFAI_ROOT_KEY: randomBytes(32).toString('hex'),
    FFAI_OPERATOR_KEY: OPERATOR_KEY,
    FFAI_MODEL: `compatible/${MODEL_ID}`,
    FFAI_COMPATIBLE_BASE_URL: MODEL_URL,
    FFAI_COMPATIBLE_API_KEY: 'not-a-real-key',
  };
  process.once('exit', () => rmSync(env.FFAI_HOME, { recursive: true, force: true }));
  execFileSync(process.execPath, [command, 'plugin', 'add', join(import.meta.dirname, '../ffai-plugin'), '--trust'], { env });
  let protocol;
  return async () => {
    const server = await start(command, env, ['serve']);
    protocol ??= protocolFor(await createMemberKeys(server.url));
    return { ...server, protocol };
  };
}

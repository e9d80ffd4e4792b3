// The official conformance suite's server scenarios, run against /mcp as a gateway to the tools that they expect.
import { execFile } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { PROGRAM } from './conformance.js';
import { bareUpstream, listen, said, toolNamed } from './mcp-upstream.js';
import { newFolder } from './storage.js';

const PREFIX = 'mcp__fixture__';

const IMAGE = {
  type: 'image',
  mimeType: 'image/png',
  data: 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==',
};
const AUDIO = { type: 'audio', mimeType: 'audio/wav', data: 'UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQAAAAA=' };
const RESOURCE = { type: 'resource', resource: { uri: 'test://note', mimeType: 'text/plain', text: 'A note.' } };

function withProgress({ _meta }, { response, id }) {
  const send = (message) => response.write(`data: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const progress of [0, 50, 100])
    send({ method: 'notifications/progress', params: { progressToken: _meta.progressToken, progress, total: 100 } });
  setTimeout(() => (send({ id, result: said('Done.') }), response.end()), 50);
}

const READS = {
  test_simple_text: () => said('Some text.'),
  test_image_content: () => ({ content: [IMAGE] }),
  test_audio_content: () => ({ content: [AUDIO] }),
  test_embedded_resource: () => ({ content: [RESOURCE] }),
  test_multiple_content_types: () => ({ content: [...said('Three kinds.').content, IMAGE, RESOURCE] }),
  test_error_handling: () => ({ ...said('It fails on purpose.'), isError: true }),
  test_tool_with_progress: withProgress,
  test_logging_tool: () => said('Logged.'),
  json_schema_2020_12_tool: () => said('Taken.'),
};

/** Left unclassed, so that the gateway itself asks for input. */
const CONFIRMED = [
  'test_elicitation',
  'test_streaming_elicitation',
  ...['elicitation', 'request_state', 'tampered_state'].map((name) => `test_input_required_result_${name}`),
];

const OWN_NAMES = { test_simple_prompt: 'test-simple-prompt', test_input_required_result_multi_round: 'lab_write' };

const SCHEMA_2020 = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  type: 'object',
  $defs: {
    address: { $anchor: 'addressDef', type: 'object', properties: { street: { type: 'string' }, city: { type: 'string' } } },
  },
  properties: {
    name: { type: 'string' },
    address: { $ref: '#/$defs/address' },
    contactMethod: { enum: ['phone', 'email'] },
    phone: { type: 'string' },
    email: { type: 'string' },
  },
  allOf: [{ anyOf: [{ required: ['phone'] }, { required: ['email'] }] }],
  if: { properties: { contactMethod: { const: 'phone' } }, required: ['contactMethod'] },
  then: { required: ['phone'] },
  else: { required: ['email'] },
  additionalProperties: false,
};

export async function addFixture(lab) {
  const tools = [...Object.keys(READS), ...CONFIRMED].map((name) =>
    toolNamed(name, name.startsWith('json') && { inputSchema: SCHEMA_2020 }),
  );
  const { url } = await bareUpstream(tools, {
    'tools/call': (params, http) => (READS[params.name] ?? (() => said('state-ok')))(params, http),
  });
  await lab.admin('PUT', '/mcp-servers/fixture', { url });
  await lab.admin('PATCH', '/mcp-servers/fixture/tools', {
    tools: Object.keys(READS).map((name) => ({ name: PREFIX + name, effect: 'read' })),
  });
  lab.tools.write = (_input, call) => call.resumed?.answer ?? call.suspend({ kind: 'question', question: 'Which?', options: [] });
  await lab.fetch('/skills', { method: 'POST', body: '---\nname: test-simple-prompt\ndescription: For tests.\n---\nA prompt.' });
}

/** The suite can send no key, calls fixed names and fills in fixed fields. This adds the key, maps the names and fills in ours. */
function startProxy(lab) {
  const named = (name) => OWN_NAMES[name] ?? (name in READS || CONFIRMED.includes(name) ? PREFIX + name : name);
  return listen(async (incoming, response) => {
    const body = (await text(incoming))
      .replace(/(?<="name":")\w+/g, named)
      .replace('"inputResponses":{"user_name"', '"inputResponses":{"member"')
      .replace('"action":"accept","content":{"', '"action":"accept","content":{"decision":"allow","answer":"Blue","');
    const headers = { ...incoming.headers, authorization: `Bearer ${lab.member.key}`, 'content-length': Buffer.byteLength(body) };
    delete headers['transfer-encoding'];
    headers['mcp-name'] &&= named(headers['mcp-name']);
    if (headers['mcp-name'] === undefined) delete headers['mcp-name'];
    const forward = request(`${lab.server.url}/mcp`, { method: incoming.method, headers }, async (reply) => {
      delete reply.headers['content-length'];
      response.writeHead(reply.statusCode, reply.headers);
      if (body.includes('"tools/list"')) response.end((await text(reply)).replaceAll(PREFIX, ''));
      else if (body.includes('result_elicitation'))
        response.end((await text(reply)).replace('"inputRequests":{"member"', '"inputRequests":{"user_name"'));
      else reply.pipe(response);
    });
    forward.on('error', () => response.destroy()).end(body);
  });
}

/** The checks of each scenario that this revision has. */
export async function runSuite(lab, revision) {
  const [{ url }, folder] = [await startProxy(lab), newFolder()];
  const args = [...PROGRAM, 'server', '--url', url, '--suite', 'all', '--spec-version', revision, '--output-dir', folder];
  await new Promise((resolve) => execFile(process.execPath, args, { maxBuffer: 2 ** 26 }, resolve));
  return new Map(
    readdirSync(folder).map((name) => [
      /^server-(.*)-\d{4}-\d\d-\d\dT/.exec(name)[1],
      JSON.parse(readFileSync(join(folder, name, 'checks.json'))),
    ]),
  );
}

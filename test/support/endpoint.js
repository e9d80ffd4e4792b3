// A Chat Completions endpoint on loopback. It refuses what real vendors refuse, and otherwise does as it is told.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const frame = (value) => `data: ${typeof value === 'string' ? value : JSON.stringify(value)}\n\n`;
export const delta = (fields, finish = null) => frame({ choices: [{ index: 0, delta: fields, finish_reason: finish }] });
export const end = (finish = 'stop') =>
  delta({}, finish) + frame({ choices: [], usage: { prompt_tokens: 10, completion_tokens: 5 } }) + frame('[DONE]');
export const says = (content) => delta({ content }) + end();
export const calling = (name, input = {}) =>
  delta({ tool_calls: [{ index: 0, id: 'call_0', function: { name, arguments: JSON.stringify(input) } }] }) + end('tool_calls');

export function checkChat({ messages, tools = [] }) {
  for (const {
    function: { name },
  } of tools)
    assert.match(name, /^[\w-]{1,64}$/);
  const ids = messages.flatMap(({ tool_calls: made = [] }) => made.map(({ id }) => id));
  assert.equal(new Set(ids).size, ids.length, 'call ids repeat');
  let open = [];
  for (const { role, content, tool_calls: made, tool_call_id: id } of messages) {
    assert.ok(content || made, 'a message is empty');
    assert.ok(typeof content !== 'string' || content.isWellFormed(), 'a lone surrogate');
    if (role === 'tool') assert.ok(open.includes(id), 'a result has no call');
    else assert.deepEqual(open, [], 'a call has no result');
    open = role === 'tool' ? open.filter((other) => other !== id) : (made?.map((call) => call.id) ?? []);
    for (const callId of open) assert.match(callId, /^[A-Za-z0-9]{9}$/);
  }
  assert.deepEqual(open, [], 'a call has no result');
}

/** A step is the text of a stream, or a function of the request's body and the response that returns that or answers itself. */
export async function startEndpoint() {
  const endpoint = { requests: [], steps: [], otherwise: says('Done.') };
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    if (!body) return response.writeHead(404).end();
    endpoint.requests.push({ ...body, headers: request.headers, url: request.url });
    try {
      checkChat(body);
    } catch (error) {
      return response.writeHead(400).end(JSON.stringify({ error: { message: error.message } }));
    }
    const step = endpoint.steps.shift() ?? endpoint.otherwise;
    const stream = typeof step === 'function' ? await step(body, response.setHeader('content-type', 'text/event-stream')) : step;
    if (typeof stream === 'string') response.end(stream);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(endpoint, {
    env: {
      FFAI_MODEL: 'compatible/gpt-4o',
      FFAI_COMPATIBLE_BASE_URL: `http://127.0.0.1:${server.address().port}/v1`,
      FFAI_COMPATIBLE_API_KEY: 'endpoint-key-for-tests',
    },
    script: (...steps) => Object.assign(endpoint, { steps, requests: [] }),
    stop: () => server.close().closeAllConnections(),
  });
}

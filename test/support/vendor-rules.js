// What each vendor refuses, going by its documents and its packages' types. Each check throws the refusal's message.
import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { checkChat } from './endpoint.js';

const nodesOf = (schema) => [
  schema,
  ...[
    ...['properties', '$defs'].flatMap((key) => Object.values(schema[key] ?? {})),
    ...['items', 'anyOf', 'oneOf', 'allOf'].flatMap((key) => schema[key] ?? []),
  ].flatMap(nodesOf),
];

function checkTools(tools) {
  assert.equal(new Set(tools.map(([name]) => name)).size, tools.length, 'tool names repeat');
  for (const [name, schema] of tools) {
    assert.match(name, /^[\w-]{1,64}$/);
    assert.equal(schema.type, 'object', 'a schema is not an object');
    for (const key of ['anyOf', 'oneOf', 'allOf', 'enum', 'not', '$ref']) assert.ok(!(key in schema), `${key} at the top level`);
    for (const node of nodesOf(schema)) {
      assert.ok(node.type !== 'array' || node.items?.constructor === Object, 'array schema missing items');
      assert.ok(
        !node.$ref ||
          node.$ref
            .split('/')
            .slice(1)
            .reduce((at, key) => at?.[key], schema),
        'a reference leads nowhere',
      );
    }
  }
}

const checkChatTools = ({ tools = [] }) => checkTools(tools.map(({ function: tool }) => [tool.name, tool.parameters]));

export function compatible(body) {
  checkChat(body);
  checkChatTools(body);
  assert.notDeepEqual(body.tools, [], 'tools is empty');
}

export function azure(body, { headers }) {
  compatible(body);
  assert.ok(headers['api-key'] && !headers.authorization, 'the key goes in api-key');
  if (body.tools && body.model === 'gpt-5.6') assert.equal(body.reasoning_effort, 'none', 'tools with reasoning_effort');
}

export function deepseek(body) {
  compatible(body);
  for (const message of body.messages) {
    assert.ok(!Array.isArray(message.content), 'content must be a string');
    assert.ok(!message.tool_calls || message.reasoning_content, 'reasoning_content must be passed back');
  }
}

const GEMINI_KEYWORDS = /^(type|description|enum|properties|required|items|pattern|(min|max)(imum|Length|Items))$/;

export function gemini(body, { issued }) {
  compatible(body);
  for (const { function: tool } of body.tools ?? []) {
    assert.match(tool.name, /^[A-Za-z_]/);
    for (const node of nodesOf(tool.parameters)) {
      for (const key of Object.keys(node)) assert.match(key, GEMINI_KEYWORDS);
      assert.ok(!Array.isArray(node.type) && (node.enum ?? []).every((value) => typeof value === 'string'), 'not a string');
      for (const name of node.required ?? []) assert.ok(name in node.properties, 'a required property is not defined');
    }
  }
  for (const [index, { content, tool_calls: calls }] of body.messages.entries()) {
    assert.ok(!Array.isArray(content) || content.every(({ type }) => type !== 'file'), 'Invalid content part type: file');
    if (!calls) continue;
    const signature = calls[0].extra_content?.google?.thought_signature;
    assert.ok(signature, 'Function call is missing a thought_signature');
    assert.ok(signature === 'skip_thought_signature_validator' || issued.has(signature), 'Corrupted thought signature.');
    const results = body.messages.slice(index + 1, index + 1 + calls.length);
    assert.deepEqual(
      results.map((result) => result.tool_call_id),
      calls.map(({ id }) => id),
      'results are out of order',
    );
  }
}

export function openai({ model, store, include, reasoning, tools = [], input }, { issued }) {
  assert.equal(store, false);
  assert.ok(model.startsWith('gpt-5') || !(include || reasoning), 'Encrypted content is not supported with this model.');
  checkTools(tools.map(({ name, parameters }) => [name, parameters]));
  for (const { strict } of tools) assert.equal(strict, false, "'required' must list every key in properties");
  const [open, seen] = [new Set(), new Set()];
  for (const [index, item] of input.entries()) {
    if (item.type === 'reasoning') {
      assert.ok(issued.has(item.encrypted_content), 'The encrypted content could not be verified.');
      assert.ok(Array.isArray(item.summary), 'summary is missing');
      assert.ok(input[index + 1]?.id, "Item of type 'reasoning' was provided without its required following item.");
    } else if (item.type === 'function_call') {
      assert.ok(!seen.has(item.call_id), 'call ids repeat');
      assert.match(item.name, /^[\w-]{1,64}$/);
      for (const ids of [open, seen]) ids.add(item.call_id);
    } else if (item.type === 'function_call_output') assert.ok(open.delete(item.call_id), 'No tool call found for an output');
    else {
      assert.ok(item.content.length > 0, 'a message is empty');
      const allowed = item.role === 'assistant' ? /^output_text$/ : /^input_(text|image|file)$/;
      if (Array.isArray(item.content)) for (const { type } of item.content) assert.match(type, allowed);
    }
  }
  assert.equal(open.size, 0, 'No tool output found for a function call');
}

/** The blocks in the order in which Anthropic caches them, each with a digest of all up to it. Marks do not count. */
export function blocksOf({ tools = [], system = [], messages }) {
  let digest = '';
  return [...tools, ...system, ...messages.flatMap(({ role, content }) => content.map((block) => ({ role, ...block })))].map(
    ({ cache_control: mark, ...block }) => ({ block, mark, digest: (digest = hash('sha256', digest + JSON.stringify(block))) }),
  );
}

export function anthropic(body, { headers, issued }) {
  const { model, max_tokens: most, thinking, tools = [], messages } = body;
  assert.ok(headers['anthropic-version'], 'anthropic-version is required');
  assert.ok(most > 0 && most <= (model.includes('3-5') ? 8192 : 64_000), 'max_tokens is above the limit');
  assert.ok(!thinking || (thinking.type === 'adaptive' && /-5-\d$/.test(model)), 'adaptive thinking is not supported');
  checkTools(tools.map(({ name, input_schema: schema }) => [name, schema]));
  assert.ok(blocksOf(body).filter(({ mark }) => mark).length <= 4, 'A maximum of 4 blocks with cache_control may be provided.');
  assert.equal(messages.length % 2, 1, 'The conversation must end with a user message.');
  let open = [];
  for (const [index, { role, content }] of messages.entries()) {
    assert.equal(role, index % 2 ? 'assistant' : 'user', 'roles must alternate');
    assert.ok(content.length > 0, 'all messages must have non-empty content');
    assert.ok(!content.at(-1).type.endsWith('thinking'), 'The final block in an assistant message cannot be `thinking`.');
    const answered = content.map((block) => block.tool_use_id);
    assert.deepEqual(answered.slice(0, open.length).sort(), open.sort(), 'tool_use ids without tool_result immediately after');
    assert.ok(!answered.slice(open.length).some(Boolean), 'unexpected tool_use_id');
    open = content.filter(({ type }) => type === 'tool_use').map(({ id }) => id);
    assert.ok(open.length === 0 || tools.length > 0, 'Requests which include tool_use blocks must define tools.');
    for (const block of content) {
      if (block.type === 'text') assert.match(block.text, /\S/, 'text content blocks must contain non-whitespace text');
      if (block.type === 'tool_use') assert.match(block.name + block.id, /^[\w-]+$/);
      if (!block.type.endsWith('thinking')) continue;
      const made = issued.get(block.signature ?? block.data);
      assert.ok(made && made.thinking === (block.thinking ?? ''), 'Invalid `signature` in `thinking` block');
      const prefix = blocksOf({ ...body, messages: messages.slice(0, index) }).at(-1).digest;
      assert.ok(
        blocksOf(made.body).at(-1).digest === prefix,
        'Invalid `signature` in `thinking` block. It is bound to a different conversation.',
      );
      assert.ok(!block.cache_control, 'cache_control is not permitted here');
    }
  }
}

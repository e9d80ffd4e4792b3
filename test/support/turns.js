import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { schemas, validatorFor } from 'ffai-agent/sdk';

/** A promise with its resolver, for holding a tool or the model at a chosen point. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return Object.assign(opened, { open });
}

export const never = () => new Promise(() => {});

export async function until(condition, what = 'the condition') {
  for (const giveUpAt = Date.now() + 45_000; Date.now() < giveUpAt; await sleep(15)) {
    const value = await condition();
    if (value) return value;
  }
  assert.fail(`Gave up waiting for ${what}.`);
}

/** Reads a turn to its end, and checks each event against the schema. */
export async function collect(stream, onEvent) {
  const events = [];
  for await (const event of stream) {
    assert.equal(validatorFor(schemas.event)(event), undefined, JSON.stringify(event).slice(0, 300));
    events.splice(event.type === 'snapshot' ? 0 : events.length, Infinity, ...(event.events ?? [event]));
    await onEvent?.(event);
  }
  const of = (type) => events.filter((event) => event.type === type);
  const joined = (type) =>
    of(type)
      .map(({ text }) => text)
      .join('');
  const byCall = new Map(of('tool_result').map((result) => [result.toolUseId, result.output]));
  const outputs = [...new Set([...of('tool_use').map(({ id }) => id), ...byCall.keys()])]
    .filter((id) => byCall.has(id))
    .map((id) => byCall.get(id));
  return {
    events,
    of,
    outputs,
    text: joined('assistant_text'),
    thinking: joined('thinking'),
    result: events.at(-1),
    subtype: events.at(-1)?.subtype,
  };
}

/** Every call has exactly one result, before anything else is said. */
export function assertPaired(messages) {
  let open = [];
  for (const { content } of messages) {
    const results = content.filter(({ type }) => type === 'tool_result').map((block) => block.tool_use_id);
    for (const id of results) assert.ok(open.includes(id), `The result of ${id} has no call, or is doubled.`);
    open = open.filter((id) => !results.includes(id));
    if (results.length > 0) continue;
    assert.deepEqual(open, [], 'A call has no result.');
    open = content.filter(({ type }) => type === 'tool_use').map(({ id }) => id);
  }
  assert.deepEqual(open, [], 'A call has no result.');
}

export const resultsIn = (messages) =>
  messages
    .flatMap(({ content }) => content)
    .filter(({ type }) => type === 'tool_result')
    .map(({ content }) => JSON.parse(content));

export function sessionOf(client, id = randomUUID()) {
  return {
    id,
    say: (text = 'Go.', options, onEvent) => collect(client.stream(id, { text, ...options }), onEvent),
    /** In the mode where writes need no confirmation. */
    edit: (onEvent) => collect(client.stream(id, { text: 'Go.', permissionMode: 'accept_edits' }), onEvent),
    answer: ({ result }, answer = { decision: 'allow' }, onEvent) =>
      collect(client.streamAnswer(id, result.requestId, answer), onEvent),
    cancel: () => client.cancel(id),
    messages: () => client.messages(id),
    audit: async (type) => (await client.audit(id)).filter((event) => !type || event.type === type),
    verify: () => client.verify(id),
    /** The transcript is whole and its chain is valid. */
    async assertSound() {
      const messages = await client.messages(id);
      assertPaired(messages);
      for (const { seq, ...message } of messages) assert.equal(validatorFor(schemas.message)(message), undefined);
      assert.deepEqual((await client.verify(id)).brokenAt, undefined);
    },
  };
}

export const refused = (promise, status, code) =>
  assert.rejects(promise, (error) => {
    assert.deepEqual([error.status, code && error.code], [status, code], error.message);
    return true;
  });

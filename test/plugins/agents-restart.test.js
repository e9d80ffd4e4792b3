import assert from 'node:assert/strict';
import { calling, says, startEndpoint } from '../support/endpoint.js';
import { envOf, serve } from '../support/process.js';
import { STORAGE } from '../support/storage.js';
import { never, resultsIn, sessionOf, until } from '../support/turns.js';

describe('Sub-agents on a server that is killed', () => {
  let endpoint, server;
  before(async () => {
    endpoint = await startEndpoint();
    server = await serve(envOf(await STORAGE.embedded(), endpoint.env));
  });
  after(async () => {
    await server?.kill();
    endpoint.stop();
  });

  it('take an answer after the restart, and those that ran are shown as failed', async () => {
    const { client } = await server.addMember();
    const [asking, running] = [sessionOf(client), sessionOf(client)];
    const agentOf = async ({ id }) => (await client.request('GET', `/api/sessions/${id}/agents`)).agents[0];
    const note = { text: 'It ships on Monday.' };
    endpoint.script(
      ...[calling('agents_spawn', { prompt: 'Note it.' }), calling('notebook_save', note)],
      ...[calling('agents_spawn', { prompt: 'Think.' }), never],
    );
    const asked = await asking.say();
    assert.equal(asked.of('permission_request')[0].name, 'notebook_save');
    const cut = assert.rejects(running.say());
    await until(() => endpoint.requests.length === 4);
    await server.kill();
    await cut;
    await server.start();

    endpoint.script(says('Noted.'), says('Done.'));
    const { outputs, text } = await asking.answer(asked);
    assert.deepEqual([outputs[0].status, outputs[0].summary, text], ['completed', 'Noted.', 'Done.']);
    const [noted, dead] = [await agentOf(asking), await agentOf(running)];
    assert.deepEqual([noted.status, noted.spent.tokens, dead.status], ['completed', 30, 'failed']);
    assert.equal((await sessionOf(client, noted.id).audit('tool.intent')).length, 1);
    assert.equal(resultsIn(await running.messages())[0].code, 'outcome_unknown');
    for (const { id } of [asking, running, noted, dead]) await sessionOf(client, id).assertSound();
  });
});

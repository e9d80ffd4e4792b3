import assert from 'node:assert/strict';
// A lab whose Teams bot is registered with the stand-in.
import { randomUUID } from 'node:crypto';
import { useLab } from './lab.js';
import { startMicrosoft, wordsIn } from './microsoft.js';
import { until } from './turns.js';

export const shown = (chat, pattern) =>
  until(() => chat.messages.find((message) => pattern.test(wordsIn(message)))).catch(() =>
    assert.fail(`No message is like ${pattern}: ${JSON.stringify(chat.messages.map(wordsIn), null, 1)}`),
  );

export function useTeams(more) {
  const env = { ...more };
  let microsoft;
  before(async () => Object.assign(env, (microsoft = await startMicrosoft()).env));
  const lab = useLab({ env });
  before(() => Object.assign((lab.microsoft = microsoft), { productUrl: lab.server.url }));
  after(() => microsoft.stop());

  lab.switchOn = (id) => lab.admin('PUT', `/plugins/${id}`, { enabled: true });
  lab.bind = (tenant = randomUUID()) =>
    lab.server.operator
      .request('POST', '/api/chat-tenants', { channel: 'teams', tenant, org: lab.member.caller.org })
      .then(() => tenant);
  /** Gives a member an Entra object id, as single sign-on would. */
  lab.identify = async ({ caller }, externalId) =>
    (await lab.server.service('directory')).edit(caller.org, { actor: 'operator' }, async (editor) =>
      editor.update((await editor.find({ id: caller.member }))[0], { externalId }),
    );
  lab.inTeams = async (member, tenant) => {
    const person = microsoft.person(tenant);
    await lab.identify(member, person.objectId);
    return person;
  };
  return lab;
}

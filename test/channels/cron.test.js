import assert from 'node:assert/strict';
import { useLab } from '../support/lab.js';
import { until } from '../support/turns.js';
describe('Schedules', () => {
  const lab = useLab();
  it('runs once at its time', async () => {
    lab.model.script('Two approvals wait.');
    await lab.member.client.request('POST', '/api/schedules', { when: 'in 1s', prompt: 'Go.' });
    const [sent] = await until(async () => {
      const all = await lab.member.client.all('/api/notifications');
      return all.length > 0 && all;
    });
    assert.equal(sent.text, 'Two approvals wait.');
  });
});

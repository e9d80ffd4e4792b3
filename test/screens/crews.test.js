import assert from 'node:assert/strict';
import { useBrowser } from '../support/browser.js';
import { calls, useLab } from '../support/lab.js';
import { describeWith } from '../support/needs.js';
import { never, until } from '../support/turns.js';

describeWith('Chromium', "A crew's screen", () => {
  const lab = useLab();
  const browser = useBrowser(lab);

  it('shows the agents, their mail and the budget, and stops one agent and then the crew', async () => {
    await lab.admin('PUT', '/plugins/crews', { enabled: true, config: {} });
    await lab.admin('PUT', '/prices', { 'scripted/model': { input: 300, output: 1500, cacheRead: 0, cacheWrite: 0 } });
    const titles = ['Match the March invoices', 'Post the accruals', 'Write off old receivables', 'Check the bank statement'];
    const agents = [
      { name: 'matcher', role: 'Matches invoices with purchase orders' },
      { name: 'poster', role: 'Posts journal entries' },
      { name: 'collector', role: 'Deals with overdue receivables', needsPlan: true },
    ];
    const steps = {
      lead: [
        calls(['tasks_create', { tasks: titles.map((title) => ({ title })) }]),
        calls(['crews_start', { goal: 'Close the books for March.', agents }]),
      ],
      matcher: [
        calls(
          ['crews_send', { to: 'poster', text: 'Invoice <b>1042</b> has no order.' }],
          ['crews_finish', { task: 'task-1', output: 'Matched.' }],
        ),
        'Done.',
        never,
      ],
      poster: [calls('write')],
      collector: [calls(['crews_request', { kind: 'plan', to: 'lead', text: 'Write off the three oldest, then tell Sales.' }])],
    };
    lab.model.otherwise = ({ messages }) =>
      steps[/woken you, (\w+)/.exec(JSON.stringify(messages))?.[1] ?? 'lead'].shift() ?? 'Under way.';

    const page = await browser.open();
    await page.say('Close March with a crew.');
    const canvas = page.getByRole('complementary', { name: 'Canvas' });
    for (const text of [
      'Check the bank statement',
      'Waiting for you',
      'Waiting for a response',
      'Invoice <b>1042</b> has no order.',
    ])
      await canvas.getByText(text).waitFor();
    await page.looksRight('crew');
    const tabs = canvas.getByRole('radiogroup', { name: 'Canvas' });
    assert.equal(await tabs.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth), 0);
    await tabs.getByText('Agents').click();
    await canvas.getByText('poster · Posts journal entries').waitFor();
    await page.looksRight('crew-in-tree');
    await tabs.getByText('Crew').click();
    const session = page.url().split('/').at(-1);
    const crew = async () => (await lab.member.client.request('GET', `/api/sessions/${session}/crew`)).crew;

    await lab.member.client.request('PATCH', '/api/me', { language: 'zh-CN' });
    const phone = await browser.open(`/s/${session}`, { colorScheme: 'dark', viewport: { width: 375, height: 800 } });
    await phone.button('画布').click();
    await phone.getByText('小组', { exact: true }).click();
    await phone.shows('等待你的回应');
    await phone.looksRight('crew-phone');
    await lab.member.client.request('PATCH', '/api/me', { language: 'en' });

    const confirm = (verb) => page.getByRole('dialog').getByRole('button', { name: verb, exact: true }).click();
    await page.button('Stop poster').click();
    await confirm('Stop');
    await canvas.getByText('Left the crew').waitFor();
    await until(async () => (await lab.member.client.requests()).length === 0);
    await canvas.getByRole('button', { name: 'Stop the crew' }).click();
    await confirm('Stop the crew');
    await canvas.getByText('Withdrawn').waitFor();
    assert.deepEqual([(await crew()).ended, lab.ran], ['stopped', []]);
    await canvas.getByRole('link', { name: 'Transcript' }).first().click();
    await page.shows('The server has woken you, matcher');
  });
});

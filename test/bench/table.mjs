// `node test/bench/table.mjs [ROWS]`: scrolls a display's table from top to bottom in Chromium, and counts the tasks over 50 ms.
import { randomUUID } from 'node:crypto';
import { startTestServer } from 'ffai-agent/sdk/testing';
import { launch } from '../support/browser.js';

const total = Number(process.argv[2] ?? 10_000);
const STEPS = 300;

const rows = Array.from({ length: total }, (_, n) => ({
  number: n + 1,
  order: `Order ${(n * 7919) % total}`,
  region: ['North', 'South', '东区', '西区'][n % 4],
  placed: new Date(Date.UTC(2025, 0, 1 + (n % 700))).toISOString().slice(0, 10),
  items: (n * 31) % 40,
  amount: ((n * 104_729) % 1_000_000) / 100,
}));
const plugin = {
  manifest: {
    id: 'bench',
    contributes: { tools: { orders: { description: 'Shows orders.', effect: 'read', input: { type: 'object' } } } },
  },
  factory: () => ({ tools: { orders: (_input, call) => (call.show({ title: 'Orders', table: { rows } }), { total }) } }),
};

const [server, browser] = await Promise.all([startTestServer({ plugins: [plugin] }), launch()]);
try {
  const [{ client, caller }, session] = [await server.addMember(), randomUUID()];
  server.model.script({ calls: [{ name: 'bench_orders' }] }, 'Done.');
  await client.send(session, { text: 'Show the orders.' });
  const page = await browser.newPage({ viewport: { width: 1360, height: 860 } });
  await page.goto(`${server.url}/#link=${await (await server.service('identity')).createLink(caller, 'operator')}`);
  await page.locator('.composer').waitFor();

  /** A task's time on the clock includes any wait for a core, so its CPU time is given too. */
  async function measure(name, work) {
    await browser.startTracing(page, { categories: ['disabled-by-default-devtools.timeline'] });
    await work();
    await page.waitForTimeout(500);
    const { traceEvents } = JSON.parse(await browser.stopTracing());
    const mains = new Set(traceEvents.filter(({ args }) => args?.name === 'CrRendererMain').map(({ tid }) => tid));
    const tasks = traceEvents.filter((event) => event.name === 'RunTask' && mains.has(event.tid));
    const summary = (field) => {
      const times = tasks.map((task) => (task[field] ?? 0) / 1000);
      return `${times.filter((ms) => ms > 50).length} over 50 ms, the longest ${Math.round(times.reduce((a, b) => Math.max(a, b)))} ms`;
    };
    console.log(`${name}: ${tasks.length} tasks. By the clock, ${summary('dur')}. In CPU time, ${summary('tdur')}.`);
  }

  const frame = page.locator('.display-rows');
  await measure(`Open a session with ${total} rows`, async () => {
    await page.evaluate((hash) => void (globalThis.location.hash = hash), `/s/${session}`);
    await frame.hover();
  });
  await measure(`Scroll to the end in ${STEPS} turns of the wheel`, async () => {
    const height = await frame.evaluate(({ scrollHeight }) => scrollHeight);
    for (let step = 0; step < STEPS; step++) await page.mouse.wheel(0, Math.ceil(height / STEPS));
    await page.locator(`tr[aria-rowindex="${total + 1}"]`).waitFor();
  });
  await measure('Sort by a text', () => page.locator('th button').nth(1).click());
  await measure('Filter', () => page.locator('.display-table input').fill('north'));
} finally {
  await Promise.all([browser.close(), server.stop()]);
}

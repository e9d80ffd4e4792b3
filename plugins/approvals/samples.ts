import { isProblem, type Member } from 'ffai-agent/sdk';
import type { Approvals, NewRequest } from './approvals.ts';

/** Each with its requester's place among the sample members. */
const SAMPLES: readonly (readonly [requester: number, request: NewRequest])[] = [
  [2, { title: 'Sample request: removal costs', details: 'For the sample office move.', amount: '2400.00', currency: 'USD' }],
  [1, { title: 'Sample request: two days of leave', details: 'Sample Colleague B stands in.' }],
  [0, { title: 'Sample request: a second monitor', amount: '180.00', currency: 'USD' }],
];

/** The fixed idempotency keys make a second run add nothing, and what was decided stays decided. */
export async function addSamples(approvals: Approvals, org: string, members: readonly Member[]): Promise<string> {
  const numbers: number[] = [];
  for (const [index, [requester, request]] of SAMPLES.entries()) {
    const asker = { org, member: members[requester]! };
    const { number } = await approvals.create(asker, request, `sample-${index}`);
    await approvals.submit(asker, number).catch((error: unknown) => {
      if (!isProblem(error) || error.code !== 'not_draft') throw error;
    });
    numbers.push(number);
  }
  return [
    `${SAMPLES.length} sample requests. Number ${numbers[2]} is the admin's own, so approving it is refused.`,
    'call approvals_search {"status": "pending", "from": "others"}',
    `call approvals_approve {"number": ${numbers[0]}}`,
    `call approvals_approve {"number": ${numbers[2]}}`,
  ].join('\n');
}

// Each tool and its route hand over to the same method of `Approvals`.
import { definePlugin, notFound, type RouteRequest, askerOfCall, askerOfRequest, idempotencyKeyOf } from 'ffai-agent/sdk';
import { Approvals, type NewRequest, type RequestSearch, type ShownRequest, type Used } from './approvals.ts';
import { addSamples } from './samples.ts';

interface Decision {
  number: number;
  comment?: string;
}

function numberIn({ params: { number = '' } }: RouteRequest): number {
  if (!/^[1-9]\d{0,8}$/.test(number)) throw notFound('request');
  return Number(number);
}

export default definePlugin<keyof Used>((used) => {
  const approvals = new Approvals(used);

  async function decideBy(request: RouteRequest, status: 'approved' | 'rejected'): Promise<ShownRequest> {
    const asker = askerOfRequest(request);
    const { number } = await approvals.get(asker, numberIn(request));
    return approvals.decide(asker, number, status, (await request.body<Pick<Decision, 'comment'>>()).comment);
  }

  return {
    tools: {
      search: (input: RequestSearch, call) => approvals.search(askerOfCall(call), input),
      get: ({ number }: { number: number }, call) => approvals.get(askerOfCall(call), number),
      create: (input: NewRequest, call) => approvals.create(askerOfCall(call), input, call.idempotencyKey),
      submit: ({ number }: { number: number }, call) => approvals.submit(askerOfCall(call), number),
      approve: ({ number, comment }: Decision, call) => approvals.decide(askerOfCall(call), number, 'approved', comment),
      reject: ({ number, comment }: Decision, call) => approvals.decide(askerOfCall(call), number, 'rejected', comment),
    },
    routes: {
      search: (request) => approvals.search(askerOfRequest(request), { ...request.query, ...request.page }),
      get: (request) => approvals.get(askerOfRequest(request), numberIn(request)),
      create: async (request) => approvals.create(askerOfRequest(request), await request.body(), idempotencyKeyOf(request)),
      submit: (request) => approvals.submit(askerOfRequest(request), numberIn(request)),
      approve: (request) => decideBy(request, 'approved'),
      reject: (request) => decideBy(request, 'rejected'),
    },
    samples: { requests: (org, members) => addSamples(approvals, org, members) },
  };
});

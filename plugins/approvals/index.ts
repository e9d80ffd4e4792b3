// Each tool and its route hand over to the same method of `Approvals`.
import { definePlugin, numberIn, type RouteRequest, askerOfCall, askerOfRequest, idempotencyKeyOf } from 'ffai-agent/sdk';
import { Approvals, type NewRequest, type RequestSearch, type ShownRequest, type Used } from './approvals.ts';
import { addSamples } from './samples.ts';

interface Decision {
  number: number;
  comment?: string;
}

export default definePlugin<keyof Used>((used) => {
  const approvals = new Approvals(used);

  async function decideBy(request: RouteRequest, status: 'approved' | 'rejected'): Promise<ShownRequest> {
    const asker = askerOfRequest(request);
    const { number } = await approvals.get(asker, numberIn(request, 'request'));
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
      get: (request) => approvals.get(askerOfRequest(request), numberIn(request, 'request')),
      create: async (request) => approvals.create(askerOfRequest(request), await request.body(), idempotencyKeyOf(request)),
      submit: (request) => approvals.submit(askerOfRequest(request), numberIn(request, 'request')),
      approve: (request) => decideBy(request, 'approved'),
      reject: (request) => decideBy(request, 'rejected'),
    },
    samples: { requests: (org, members) => addSamples(approvals, org, members) },
  };
});

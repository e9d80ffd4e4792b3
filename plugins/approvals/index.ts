// Each tool and its route hand over to the same method of `Approvals`.
import { definePlugin, numberIn, askerOfCall, askerOfRequest, idempotencyKeyOf } from 'ffai-agent/sdk';
import type { RouteRequest, ToolCall } from 'ffai-agent/sdk';
import { Approvals, type NewRequest, type RequestSearch, type ShownRequest, type Used } from './approvals.ts';
import { cardOf, listOf } from './displays.ts';
import { addSamples } from './samples.ts';

interface Decision {
  number: number;
  comment?: string;
}

export default definePlugin<keyof Used | 'settings'>((used) => {
  const approvals = new Approvals(used);
  const wordsOf =
    ({ member }: ToolCall) =>
    (text: string): string =>
      used.settings.plugin.translate(text, member.language);

  function shown(call: ToolCall, request: ShownRequest): ShownRequest {
    call.show(cardOf(request, call.member, wordsOf(call)));
    return request;
  }

  async function decideBy(request: RouteRequest, status: 'approved' | 'rejected'): Promise<ShownRequest> {
    const asker = askerOfRequest(request);
    const { number } = await approvals.get(asker, numberIn(request, 'request'));
    return approvals.decide(asker, number, status, (await request.body<Pick<Decision, 'comment'>>()).comment);
  }

  return {
    tools: {
      async search(input: RequestSearch, call) {
        const page = await approvals.search(askerOfCall(call), input);
        for (const display of listOf(page.items, call.member, wordsOf(call))) call.show(display);
        return page;
      },
      get: async ({ number }: { number: number }, call) => shown(call, await approvals.get(askerOfCall(call), number)),
      create: async (input: NewRequest, call) =>
        shown(call, await approvals.create(askerOfCall(call), input, call.idempotencyKey)),
      submit: async ({ number }: { number: number }, call) => shown(call, await approvals.submit(askerOfCall(call), number)),
      approve: async ({ number, comment }: Decision, call) =>
        shown(call, await approvals.decide(askerOfCall(call), number, 'approved', comment)),
      reject: async ({ number, comment }: Decision, call) =>
        shown(call, await approvals.decide(askerOfCall(call), number, 'rejected', comment)),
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

import { Problem, type Audit, type JsonObject } from '../../sdk/index.ts';
import type { Core } from '../core.ts';
import { verify } from './verify.ts';

/** Verification reads these fields as digests, so only the kernel sets them. */
function checkPayload(payload: JsonObject): void {
  if ('message' in payload || 'detailDigest' in payload) {
    throw new Problem(
      400,
      'reserved_field',
      'An audit payload cannot have the fields "message" and "detailDigest". Rename them.',
    );
  }
}

export const auditService = (core: Core): Audit => ({
  async append({ org, actor, type, payload }, transaction) {
    checkPayload(payload);
    const event = {
      type,
      actor,
      at: new Date().toISOString(),
      payload: core.redactors.latest(org).json(payload).value as JsonObject,
    };
    const journal = await core.host.service('journal');
    await journal.appendToOrg(org, (head) => core.sealer.seal({ kind: 'org', id: org }, head, event), transaction);
  },

  record(within, type, payload) {
    checkPayload(payload);
    const turn = core.turnOf(within);
    turn.ledger.record(type, turn.redactor.json(payload).value as JsonObject);
  },

  verify: async (chain) => verify(await core.host.service('journal'), core.sealer, chain),
});

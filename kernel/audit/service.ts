import { ChainWalk, Problem, type Audit, type Journal, type JsonObject } from '../../sdk/index.ts';
import type { Core } from '../core.ts';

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

export const auditService = (core: Core, journal: Journal): Audit => ({
  async append(given, transaction) {
    const [list, at] = [[given].flat(), new Date().toISOString()];
    const org = list[0]?.org;
    const events = list.map(({ type, actor, payload, org: own }) => {
      if (own !== org) throw new Error('Events that are appended together must be of one organisation.');
      checkPayload(payload);
      return { type, actor, at, payload: core.redactors.latest(own).json(payload).value as JsonObject };
    });
    if (org) await journal.appendToOrg(org, (head) => core.sealer.seal({ kind: 'org', id: org }, org, head, events), transaction);
  },

  record(within, type, payload) {
    checkPayload(payload);
    if (type === 'session.erased') throw new Problem(400, 'reserved_type', 'Only the kernel records an erasure.');
    const turn = core.turnOf(within);
    turn.ledger.record(type, turn.redactor.json(payload).value as JsonObject);
  },

  async verify(chain) {
    let walk = new ChainWalk({ chain });
    for await (const page of journal.scan(chain)) {
      for (const item of page) {
        if ('chain' in item) walk = new ChainWalk(item, core.sealer.check);
        else walk.add(item);
      }
    }
    return walk.end();
  },

  checkSeal: core.sealer.check,
});

import { createPublicKey, verify as verifySignature } from 'node:crypto';
import { ChainWalk, canonical, linkHash } from 'ffai-agent/sdk';
import type { AuditEvent, Checkpoint, TrailReport, TrailSource } from 'ffai-agent/sdk';

const MOST_FAULTS = 100;

function isSigned({ signature, ...signed }: Checkpoint): boolean {
  try {
    const key = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x: signed.publicKey } });
    return verifySignature(null, Buffer.from(canonical(signed)), key, Buffer.from(signature, 'base64url'));
  } catch {
    return false;
  }
}

/** One pass over an organisation's checkpoints, and one over its chains. It holds the signed heads, and no events. */
class Check {
  readonly report: TrailReport = { valid: true, chains: 0, events: 0, checkpoints: 0, faults: [] };
  readonly #source: TrailSource;
  /** For each chain that has yet to be seen: the hash that was signed at each length. */
  readonly #signed = new Map<string, Map<number, string | null>>();
  #isOrgDeleted = false;

  constructor(source: TrailSource) {
    this.#source = source;
  }

  async readCheckpoints(held: readonly Checkpoint[]): Promise<void> {
    const kept = new Map<number, Checkpoint>();
    for (const checkpoint of held) {
      if (isSigned(checkpoint)) this.#expect(kept.set(checkpoint.n, checkpoint).get(checkpoint.n)!);
      else this.#fault({ reason: `The checkpoint ${checkpoint.n} that you gave does not match its signature.` });
    }
    const trusted = new Set([
      ...this.#source.publicKeys,
      ...(this.#source.checkSeal ? [] : held.map(({ publicKey }) => publicKey)),
    ]);
    // A checkpoint that was kept outside vouches for all before it, whichever key signed them.
    const vouchedUpTo = [...kept.keys()].reduce((most, n) => Math.max(most, n), 0);
    let [n, previous] = [0, ''];
    for await (const checkpoint of this.#source.checkpoints) {
      const [hash, outside] = [linkHash(canonical(checkpoint)), kept.get(checkpoint.n)];
      const fault = (what: string): void => this.#fault({ reason: `Checkpoint ${checkpoint.n} ${what}` });
      if (checkpoint.n !== n + 1 || checkpoint.previous !== previous)
        fault(`does not follow checkpoint ${n}: one is missing or has been changed.`);
      if (outside && linkHash(canonical(outside)) !== hash) fault('is not the one that was kept outside.');
      if (!isSigned(checkpoint)) fault('does not match its signature.');
      else if (checkpoint.n > vouchedUpTo && !trusted.has(checkpoint.publicKey))
        fault(`is signed by a key that is not trusted: ${checkpoint.publicKey}.`);
      else this.#expect(checkpoint);
      [n, previous] = [checkpoint.n, hash];
      this.report.checkpoints++;
    }
    if (vouchedUpTo > n)
      this.#fault({ reason: `Checkpoint ${vouchedUpTo} was kept outside, but the trail ends at checkpoint ${n}.` });
  }

  async readChains(): Promise<void> {
    let walk: ChainWalk | undefined;
    let signed: ReadonlyMap<number, string | null> | undefined;
    for await (const page of this.#source.chains) {
      for (const item of page) {
        if ('chain' in item) {
          if (walk) this.#end(walk, signed);
          walk = new ChainWalk(item, this.#source.checkSeal);
          signed = this.#signed.get(walk.name);
          this.#signed.delete(walk.name);
          continue;
        }
        const event = walk!.add(item);
        const hash = event && signed?.get(item.seq);
        if (hash === null) walk!.fail("The event's seal was already broken when a checkpoint was made.", item.seq);
        else if (hash && hash !== walk!.head.hash) walk!.fail('The event is not the one that a checkpoint signed.', item.seq);
        if (event?.chain.startsWith('org:')) this.#noteDeletions(event);
      }
    }
    if (walk) this.#end(walk, signed);
    for (const chain of this.#signed.keys()) {
      if (!this.#isOrgDeleted) this.#fault({ chain, seq: 1, reason: 'A checkpoint signed this chain, and it has been deleted.' });
    }
  }

  #expect({ heads }: Checkpoint): void {
    for (const [chain, seq, hash] of heads)
      this.#signed.set(chain, (this.#signed.get(chain) ?? new Map<number, string | null>()).set(seq, hash));
  }

  /** The organisation's own chain comes first, and says which sessions were deleted by retention. */
  #noteDeletions({ type, payload }: AuditEvent): void {
    if (type === 'org.deleted') this.#isOrgDeleted = true;
    if (type === 'sessions.deleted') for (const id of payload.sessions as string[]) this.#signed.delete(`session:${id}`);
  }

  #end(walk: ChainWalk, signed: ReadonlyMap<number, unknown> | undefined): void {
    const length = [...(signed?.keys() ?? [])].reduce((most, seq) => Math.max(most, seq), 0);
    if (length > walk.head.seq) walk.fail(`The chain has been cut short: a checkpoint signed ${length} events.`);
    if (length < walk.head.seq && !this.#source.checkSeal) walk.fail('No checkpoint signed this event.', length + 1);
    const { events, brokenAt } = walk.end();
    this.report.chains++;
    this.report.events += events;
    if (brokenAt) this.#fault({ chain: walk.name, ...brokenAt });
  }

  #fault(fault: TrailReport['faults'][number]): void {
    this.report.valid = false;
    if (this.report.faults.length < MOST_FAULTS) this.report.faults.push(fault);
  }
}

export async function verify(source: TrailSource, held: readonly Checkpoint[]): Promise<TrailReport> {
  const check = new Check(source);
  await check.readCheckpoints(held);
  await check.readChains();
  return check.report;
}

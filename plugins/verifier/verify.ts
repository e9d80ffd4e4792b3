import { createPublicKey, verify as verifySignature } from 'node:crypto';
import { ChainWalk, canonical, linkHash } from 'ffai-agent/sdk';
import type { AuditEvent, ChainStart, Checkpoint, TrailReport, TrailSource } from 'ffai-agent/sdk';

const MOST_FAULTS = 100;

function isSigned({ signature, ...signed }: Checkpoint): boolean {
  try {
    const key = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x: signed.publicKey } });
    return verifySignature(null, Buffer.from(canonical(signed)), key, Buffer.from(signature, 'base64url'));
  } catch {
    return false;
  }
}

/** Flat, because there is one for every session. */
type Signed = (number | string | null)[];

function byLength(signed: Signed = []): Map<number, (string | null)[]> {
  const hashes = new Map<number, (string | null)[]>();
  for (let at = 0; at < signed.length; at += 2)
    hashes.set(signed[at] as number, [...(hashes.get(signed[at] as number) ?? []), signed[at + 1] as string | null]);
  return hashes;
}

/** One pass over an organisation's checkpoints, and one over its chains. It holds the signed heads, and no events. */
class Check {
  readonly report: TrailReport = { valid: true, chains: 0, events: 0, checkpoints: 0, faults: [] };
  readonly #source: TrailSource;
  /** For each chain that has yet to be seen: each length that was signed, followed by its hash. */
  readonly #signed = new Map<string, Signed>();
  /** Chains that are marked as signed further than the checkpoints that were read show, with their lengths. */
  readonly #overclaimed = new Map<string, number>();
  #latest = 0;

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
    let previous = '';
    for await (const checkpoint of this.#source.checkpoints(0)) {
      const [hash, outside] = [linkHash(canonical(checkpoint)), kept.get(checkpoint.n)];
      const fault = (what: string): void => this.#fault({ reason: `Checkpoint ${checkpoint.n} ${what}` });
      if (checkpoint.n !== this.#latest + 1 || checkpoint.previous !== previous)
        fault(`does not follow checkpoint ${this.#latest}: one is missing or has been changed.`);
      if (outside && linkHash(canonical(outside)) !== hash) fault('is not the one that was kept outside.');
      if (!isSigned(checkpoint)) fault('does not match its signature.');
      else if (checkpoint.n > vouchedUpTo && !trusted.has(checkpoint.publicKey))
        fault(`is signed by a key that is not trusted: ${checkpoint.publicKey}.`);
      else this.#expect(checkpoint);
      [this.#latest, previous] = [checkpoint.n, hash];
      this.report.checkpoints++;
    }
    if (vouchedUpTo > this.#latest)
      this.#fault({ reason: `Checkpoint ${vouchedUpTo} was kept outside, but the trail ends at checkpoint ${this.#latest}.` });
  }

  async readChains(): Promise<void> {
    let current: { start: ChainStart; walk: ChainWalk; signed: Map<number, (string | null)[]> } | undefined;
    for await (const page of this.#source.chains) {
      for (const item of page) {
        if ('chain' in item) {
          if (current) this.#end(current.start, current.walk, current.signed.keys());
          const walk = new ChainWalk(item, this.#source.checkSeal);
          current = { start: item, walk, signed: byLength(this.#signed.get(walk.name)) };
          this.#signed.delete(walk.name);
          continue;
        }
        const { walk, signed } = current!;
        const event = walk.add(item);
        for (const hash of (event && signed.get(item.seq)) ?? []) {
          if (hash !== walk.head.hash)
            walk.fail(
              hash
                ? 'The event is not the one that a checkpoint signed.'
                : "The event's seal was already broken when a checkpoint was made.",
              item.seq,
            );
        }
        this.#noteDeletions(event);
      }
    }
    if (current) this.#end(current.start, current.walk, current.signed.keys());
  }

  /** What looks wrong may have been deleted or signed while the chains were read, so those two are read again first. */
  async settle(): Promise<void> {
    let walk: ChainWalk | undefined;
    for await (const page of (this.#signed.size > 0 && this.#source.ownChain?.()) || []) {
      for (const item of page) {
        if ('chain' in item) walk = new ChainWalk(item, this.#source.checkSeal);
        else this.#noteDeletions(walk!.add(item));
      }
    }
    for await (const { heads } of this.#overclaimed.size > 0 ? this.#source.checkpoints(this.#latest) : []) {
      for (const [chain, seq] of heads) if (seq >= this.#overclaimed.get(chain)!) this.#overclaimed.delete(chain);
    }
    for (const chain of this.#signed.keys())
      this.#fault({ chain, seq: 1, reason: 'A checkpoint signed this chain, and it has been deleted.' });
    for (const [chain, seq] of this.#overclaimed)
      this.#fault({ chain, seq, reason: 'The chain is marked as signed, but no checkpoint covers this event.' });
  }

  #expect({ heads }: Checkpoint): void {
    for (const [chain, seq, hash] of heads) if (!this.#signed.get(chain)?.push(seq, hash)) this.#signed.set(chain, [seq, hash]);
  }

  /** The organisation's own chain says which sessions were deleted by right. */
  #noteDeletions(event: AuditEvent | undefined): void {
    if (!event?.chain.startsWith('org:')) return;
    if (event.type === 'org.deleted') this.#signed.clear();
    if (event.type === 'sessions.deleted')
      for (const id of event.payload.sessions as string[]) this.#signed.delete(`session:${id}`);
  }

  #end({ isMarkedSigned, head }: ChainStart, walk: ChainWalk, signedLengths: Iterable<number>): void {
    const length = [...signedLengths].reduce((most, seq) => Math.max(most, seq), 0);
    if (length > walk.head.seq) walk.fail(`The chain has been cut short: a checkpoint signed ${length} events.`);
    if (length < walk.head.seq && !this.#source.checkSeal) walk.fail('No checkpoint signed this event.', length + 1);
    if (isMarkedSigned && head!.seq > length) this.#overclaimed.set(walk.name, head!.seq);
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
  await check.settle();
  return check.report;
}

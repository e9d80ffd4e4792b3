import type { AuditEvent, ChainHead, ChainId, Journal, SealedEvent, StoredMessage, Verification } from '../../sdk/index.ts';
import { GENESIS, digestOf, nameOf, type Sealer } from './chain.ts';

const PAGE = 1000;

/** What an event vouches for beside itself. */
interface Vouched {
  message?: { seq: number; digest: string };
  detailDigest?: string;
}

/** Hands out rows in order, holding one page at a time. */
function reader<Row extends { seq: number }>(fetch: (after: number) => Promise<Row[]>): () => Row | Promise<Row | undefined> {
  let page: Row[] = [];
  let next = 0;
  const turnPage = async (): Promise<Row | undefined> => {
    [page, next] = [await fetch(page.at(-1)?.seq ?? 0), 1];
    return page[0];
  };
  return () => page[next++] ?? turnPage();
}

function faultIn(sealer: Sealer, previous: ChainHead, row: SealedEvent | undefined, chain: string): string | AuditEvent {
  const seq = previous.seq + 1;
  if (row?.seq !== seq) return 'The event is missing.';
  let event: AuditEvent;
  try {
    event = JSON.parse(row.json) as AuditEvent;
    if (event.chain !== chain) return 'The event belongs to another chain.';
  } catch {
    return 'The event has been edited: it is not a JSON object.';
  }
  if (event.seq !== seq) return `The event is out of order: it was sealed as number ${event.seq}.`;
  if (event.key !== sealer.keyId) return `The event names the key ${event.key}, which this server does not hold.`;
  if (sealer.mac(previous, row.json) !== row.mac) return 'The event does not match its MAC: one of them has been edited.';
  if ((event.payload as Vouched).detailDigest !== (row.detail && digestOf(row.detail))) {
    return 'The arguments kept beside the event have been edited or removed.';
  }
  return event;
}

/** Walks a chain from its start in constant memory, up to where it ended when the walk began. */
export async function verify(journal: Journal, sealer: Sealer, chain: ChainId): Promise<Verification> {
  const { head, lastEvent, lastMessage } = await journal.extent(chain);
  const nextEvent = reader<SealedEvent>((after) => journal.events(chain, after, PAGE));
  const nextMessage = reader<StoredMessage>((after) => journal.messages(chain.id, after, PAGE));
  let previous = GENESIS;
  let messages = 0;
  const broken = (reason: string): Verification => ({
    valid: false,
    events: previous.seq,
    brokenAt: { seq: previous.seq + 1, reason },
  });

  while (previous.seq < Math.max(head.seq, lastEvent)) {
    const row = await nextEvent();
    const event = faultIn(sealer, previous, row, nameOf(chain));
    if (typeof event === 'string') return broken(event);
    const { message } = event.payload as Vouched;
    if (message) {
      const stored = await nextMessage();
      if (stored?.seq !== message.seq) return broken(`Message ${message.seq} is missing.`);
      if (digestOf(stored) !== message.digest) return broken(`Message ${message.seq} has been edited.`);
      messages = message.seq;
    }
    previous = row!;
  }
  if (previous.mac !== head.mac) return broken("The chain's recorded head is not its last event.");
  if (lastMessage > messages) return broken(`Message ${messages + 1} is vouched for by no event.`);
  return { valid: true, events: previous.seq };
}

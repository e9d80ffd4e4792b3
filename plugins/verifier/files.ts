// Reading an export, and checkpoints that were kept outside the database.
import { createReadStream, readFileSync } from 'node:fs';
import { canonical, validatorFor } from 'ffai-agent/sdk';
import type { AuditEvent, ChainId, ChainPages, ChainStart, Checkpoint, Salted, StoredEvent, TrailSource } from 'ffai-agent/sdk';

const ROWS_A_PAGE = 1000;

const CHECKPOINT = {
  type: 'object',
  required: ['org', 'n', 'heads', 'publicKey', 'signature'],
  properties: { n: { type: 'integer' }, heads: { type: 'array', items: { type: 'array' } } },
};
const LINE = {
  type: 'object',
  properties: {
    checkpoint: CHECKPOINT,
    event: { type: 'object', required: ['chain', 'seq'], properties: { chain: { type: 'string' } } },
  },
  anyOf: [{ required: ['checkpoint'] }, { required: ['event', 'mac'] }],
};

interface Line {
  checkpoint?: Checkpoint;
  event?: AuditEvent;
  mac: string;
  detail?: Salted;
}

function lineFrom(text: string, file: string, number: number): Line {
  let line: unknown;
  try {
    line = JSON.parse(text);
  } catch {
    throw new Error(
      `${file}, line ${number}: it is not JSON. An export is JSON Lines in UTF-8, and this one may have been cut short or saved another way.`,
    );
  }
  if (validatorFor(LINE)(line))
    throw new Error(
      `${file}, line ${number}: it is neither a checkpoint nor a sealed event. Only an export with no filters can be verified.`,
    );
  return line as Line;
}

/** In batches, since waiting for each line would cost more than checking it. */
async function* linesOf(file: string): AsyncGenerator<Line[]> {
  let [number, rest] = [0, ''];
  const parsed = (texts: string[]): Line[] =>
    texts.flatMap((text) => (++number && text.trim() ? lineFrom(text.trim(), file, number) : []));
  for await (const chunk of createReadStream(file, 'utf8') as AsyncIterable<string>) {
    const texts = chunk.split('\n');
    texts[0] = rest + texts[0];
    rest = texts.pop()!;
    yield parsed(texts);
  }
  yield parsed([rest]);
}

/** The checkpoints stand first, then each chain's events. */
export function exportIn(file: string, publicKeys: readonly string[]): TrailSource {
  async function* checkpoints(): AsyncGenerator<Checkpoint> {
    for await (const lines of linesOf(file)) {
      for (const { checkpoint } of lines) {
        if (!checkpoint) return;
        yield checkpoint;
      }
    }
  }

  async function* chains(): ChainPages {
    const page: (ChainStart | StoredEvent)[] = [];
    let current: string | undefined;
    for await (const lines of linesOf(file)) {
      for (const { event, mac, detail } of lines) {
        if (!event) continue;
        if (event.chain !== current)
          page.push({
            chain: Object.fromEntries(
              event.chain.split(':').map((part, index) => [index ? 'id' : 'kind', part]),
            ) as unknown as ChainId,
          });
        current = event.chain;
        if (page.push({ seq: event.seq, mac, json: canonical(event), detail }) >= ROWS_A_PAGE) yield page.splice(0);
      }
    }
    yield page;
  }

  return { checkpoints, chains: chains(), publicKeys };
}

/** A checkpoint as the API or the webhook gave it, or a page of them. */
export function checkpointsIn(file: string): Checkpoint[] {
  const text = new TextDecoder().decode(readFileSync(file));
  try {
    const value = JSON.parse(text) as { items?: unknown[] };
    const found = [value.items ?? value].flat();
    if (found.length > 0 && found.every((item) => !validatorFor(CHECKPOINT)(item))) return found as Checkpoint[];
  } catch {
    // Reported below, with what is expected.
  }
  throw new Error(
    `${file} does not hold a checkpoint. Give the JSON of one as the API or the webhook sent it, or a list of them.`,
  );
}

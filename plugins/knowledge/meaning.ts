// Search by vectors. The signs of every readable passage are compared in memory, and the nearest are scored from the database.
import { queueByKey, type Asker, type Payer, type Services, type Store } from 'ffai-agent/sdk';
import { LRUCache } from 'lru-cache';
import { READABLE, readerOf } from './audience.ts';
import { behind, forgetOtherSizes } from './embedding.ts';
import type { Passage } from './ranking.ts';
import { cosine, nearest, RUN, signsOf } from './vectors.ts';

const TIMEOUT_MS = 2000;
const CACHED_BYTES = 256 * 2 ** 20;
const DOCUMENTS_A_LOAD = 50;
const RESCORED = 150;
const RANKED = 50;

/** As one text for each size, since thousands of rows are slow to leave the embedded database. */
const EMBEDDED = `
  select dimensions, string_agg(id::text, ',') as ids from knowledge_documents
  where org = $1 and ready and ${READABLE} and not ${behind('$3')} group by dimensions`;

/** This and the next check the model and size again, since a job may have replaced the vectors meanwhile. */
const SIGNS = `
  select id, (select encode(string_agg(signs, '' order by first), 'base64') from knowledge_vectors where document = id) as signs
  from knowledge_documents where id = any ($1::text[]::uuid[]) and not ${behind('$2')} and dimensions = $3`;

const VECTORS = `
  select document, n, (
    select encode(substring(vectors from n % ${RUN} * $3 + 1 for $3), 'base64') from knowledge_vectors
    where document = near.document and first = n - n % ${RUN}) as vector
  from json_to_recordset($1::json) as near (document uuid, n integer)
  where (select not ${behind('$2')} and dimensions = $3::integer from knowledge_documents where id = document)`;

const PASSAGES = `
  select near.document as "documentId", (select name from knowledge_documents where id = near.document) as document, found.*
  from json_to_recordset($1::json) as near (document uuid, n integer, score float8),
    lateral (select n, place, text from knowledge_passages where document = near.document and n = near.n limit 1) as found
  order by score desc, near.document, near.n`;

const decoded = (base64: string): ArrayBuffer => new Uint8Array(Buffer.from(base64, 'base64')).buffer;

export type ByMeaning = (store: Store, asker: Asker, payer: Payer, model: string, query: string) => Promise<Passage[]>;

export function meaningOf({ models }: Pick<Services, 'models'>): ByMeaning {
  /** A document never changes, so an entry is never stale. */
  const cache = new LRUCache<string, Int32Array>({
    maxSize: CACHED_BYTES,
    sizeCalculation: ({ byteLength }) => byteLength + 500,
  });
  /** So that searches which begin together load an organisation's signs once. */
  const inTurn = queueByKey();

  async function signsFor(store: Store, ids: string[], model: string, size: number): Promise<Map<string, Int32Array>> {
    const keyOf = (id: string): string => `${id} ${size} ${model}`;
    const [found, missing] = [new Map<string, Int32Array>(), [] as string[]];
    for (const id of ids) {
      const signs = cache.get(keyOf(id));
      if (signs) found.set(id, signs);
      else missing.push(id);
    }
    while (missing.length > 0) {
      const some = missing.splice(0, DOCUMENTS_A_LOAD);
      for (const { id, signs } of await store.query<{ id: string; signs: string }>(SIGNS, [some, model, size])) {
        found.set(id, new Int32Array(decoded(signs)));
        cache.set(keyOf(id), found.get(id));
      }
    }
    return found;
  }

  return async (store, { org, member }, payer, model, query) => {
    const held = await store.query<{ dimensions: number; ids: string }>(EMBEDDED, [org, readerOf(member), model]);
    if (held.length === 0) return [];
    // The failure is in the audit, and the search goes on by words.
    const reply = await models
      .embed(payer, { purpose: 'knowledge', texts: [query.toWellFormed()], patience: 'once', timeoutMs: TIMEOUT_MS })
      .catch(() => undefined);
    const vector = reply?.model === model ? reply.vectors[0] : undefined;
    if (!vector?.length) return [];
    const size = vector.length;
    if (held.some(({ dimensions }) => dimensions !== size)) await forgetOtherSizes(store, org, model, size);

    const ids = held.find(({ dimensions }) => dimensions === size)?.ids.split(',') ?? [];
    const near = nearest(signsOf(vector), await inTurn(org, () => signsFor(store, ids, model, size)), RESCORED);
    const rows = await store.query<{ document: string; n: number; vector: string }>(VECTORS, [JSON.stringify(near), model, size]);
    const best = rows
      .map(({ document, n, vector: bytes }) => ({ document, n, score: cosine(vector, new Int8Array(decoded(bytes))) }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score);
    return store.query<Passage>(PASSAGES, [JSON.stringify(best.slice(0, RANKED))]);
  };
}

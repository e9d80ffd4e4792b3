// The jobs that give passages their vectors, a run at a time, so that a failure or a restart loses one run at most.
import { isProblem, Problem, queueByKey, type Caller, type Handlers, type Org, type Services, type Store } from 'ffai-agent/sdk';
import { indexedText } from './passages.ts';
import { bytesOf, MOST_DIMENSIONS, RUN, signsOf } from './vectors.ts';

/** A job then queues another, so that other organisations get their turn. */
const SLICE_MS = 20_000;
const TIMEOUT_MS = 60_000;
/** The rest then wait for the next catch-up, so that an outage does not cost a call for every document. */
const MOST_FAILURES = 3;

export type Used = Pick<Services, 'database' | 'directory' | 'jobs' | 'models' | 'routing' | 'orgs' | 'callers' | 'log'>;

export interface Embedding extends Pick<Handlers, 'jobs' | 'stop'> {
  /** Has the organisation's new documents embedded before the next catch-up. */
  hasten(org: Org): void;
}

interface Claimed {
  id: string;
  name: string;
  uploader: string | null;
  model: string | null;
  dimensions: number | null;
  embedded: number;
}

/** A condition on `knowledge_documents`, given the parameter that holds the model. */
export const behind = (model: string): string => `(embedding_model is distinct from ${model} or embedded < passages)`;

const DUE = `from knowledge_documents where org = $1 and ready and ${behind('$2')} and embed_after <= now()`;

const CLAIM = `
  update knowledge_documents set embed_after = now() + interval '4 minutes'
  where id = (select id ${DUE} order by embed_after limit 1 for update skip locked)
  returning id, name, uploader, embedding_model as model, dimensions, embedded`;

/** Changes nothing if the document was deleted meanwhile, or another job got further. */
const ADVANCE = `
  update knowledge_documents
  set embedding_model = $4, dimensions = $5, embedded = $6, embedding_error = null, embed_after = created_at
  where id = $1 and ready and embedding_model is not distinct from $2 and embedded = $3 returning id`;

const packed = (arrays: (Int8Array | Int32Array)[]): string =>
  Buffer.concat(arrays.map(({ buffer }) => new Uint8Array(buffer))).toString('base64');

export async function addRun(store: Store, org: string, document: string, first: number, vectors: Float32Array[]): Promise<void> {
  await store.query(
    `insert into knowledge_vectors (document, first, org, signs, vectors)
    values ($1, $2, $3, decode($4, 'base64'), decode($5, 'base64'))`,
    [document, first, org, packed(vectors.map(signsOf)), packed(vectors.map(bytesOf))],
  );
}

/** Has the documents embedded again whose vectors have another size than their model gives now. */
export async function forgetOtherSizes(store: Store, org: string, model: string, dimensions: number): Promise<void> {
  await store.query('update knowledge_documents set embedded = 0 where org = $1 and embedding_model = $2 and dimensions <> $3', [
    org,
    model,
    dimensions,
  ]);
}

export function embeddingOf({ database, directory, jobs, models, routing, orgs, callers, log }: Used): Embedding {
  const inTurn = queueByKey();
  let isStopping = false;

  async function modelOf(id: string): Promise<string | undefined> {
    const org = await orgs.get(id);
    return org && org.plugins.get('knowledge')?.enabled !== false ? routing.embeddingModel({ org }) : undefined;
  }

  async function payerOf(org: string, uploader: string | null): Promise<Caller> {
    if (uploader && (await callers.rights({ org, member: uploader }))) return { org, member: uploader };
    const admin = (await directory.everyone(org)).find(({ permissions }) => permissions.includes('*'));
    if (!admin) throw new Problem(409, 'no_payer', 'There is no admin to pay for embeddings.');
    return { org, member: admin.id };
  }

  async function embedRun(store: Store, org: string, document: Claimed, wanted: string): Promise<void> {
    const first = document.model === wanted ? document.embedded : 0;
    const passages = await store.query<{ place: string; text: string }>(
      `select place, text from knowledge_passages where document = $1 and n >= $2 order by n limit ${RUN}`,
      [document.id, first],
    );
    if (passages.length === 0) return;
    const { model, vectors } = await models.embed(await payerOf(org, document.uploader), {
      purpose: 'knowledge',
      texts: passages.map((passage) => indexedText(document.name, passage)),
      patience: 'background',
      timeoutMs: TIMEOUT_MS,
    });
    const size = vectors[0]!.length;
    if (size === 0 || size > MOST_DIMENSIONS || !vectors.every((one) => one.length === size && one.every(Number.isFinite)))
      throw new Problem(502, 'invalid_vectors', `Vectors must be numbers, of one size, and at most ${MOST_DIMENSIONS} long.`);
    if (model !== wanted || (first > 0 && size !== document.dimensions)) {
      await forgetOtherSizes(store, org, model, size);
      throw new Problem(409, 'model_changed', 'The model for embeddings has changed.');
    }
    await store.transaction(async (inside) => {
      const progress = [document.id, document.model, document.embedded, model, size, first + vectors.length];
      if ((await inside.query(ADVANCE, progress)).length === 0) return;
      if (first === 0) await inside.query('delete from knowledge_vectors where document = $1', [document.id]);
      await addRun(inside, org, document.id, first, vectors);
    });
  }

  async function embedUntil(org: string, end: number): Promise<void> {
    // The job that used up this one's time has queued another.
    if (Date.now() >= end) return;
    const store = database.unscoped();
    for (let failures = 0; failures < MOST_FAILURES && !isStopping;) {
      if (Date.now() >= end) return jobs.send('embed', { org });
      const model = await modelOf(org);
      const [document] = model ? await store.query<Claimed>(CLAIM, [org, model]) : [];
      if (!document) return;
      await embedRun(store, org, document, model!).catch(async (error: unknown) => {
        if (!isProblem(error)) throw error;
        failures++;
        await store.query('update knowledge_documents set embedding_error = $2 where id = $1', [document.id, error.code]);
      });
    }
  }

  async function queue(org: string): Promise<void> {
    const model = await modelOf(org);
    if (model && (await database.unscoped().query(`select 1 ${DUE} limit 1`, [org, model])).length > 0)
      await jobs.send('embed', { org });
  }

  return {
    hasten: ({ id }) => void queue(id).catch((err: unknown) => log.warn({ err }, 'Embedding waits for the next catch-up.')),
    jobs: {
      embed({ org }: { org: string }) {
        const end = Date.now() + SLICE_MS;
        return inTurn(org, () => embedUntil(org, end));
      },
      async 'catch-up'() {
        const holders = await database.unscoped().query<{ org: string }>('select distinct org from knowledge_documents');
        for (const { org } of holders) await queue(org);
      },
    },
    stop: () => void (isStopping = true),
  };
}

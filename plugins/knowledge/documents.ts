// The routes that upload, list and delete documents.
import { randomUUID } from 'node:crypto';
import {
  isUuid,
  Problem,
  holds,
  notFound,
  pageOf,
  queueByKey,
  uploadIn,
  type Handlers,
  type RouteRequest,
  type Services,
} from 'ffai-agent/sdk';
import { READABLE, audienceOf, readerOf } from './audience.ts';
import { behind, type Embedding } from './embedding.ts';
import { addPassages, purge, sweep } from './indexing.ts';
import { passagesOf } from './passages.ts';

const MOST_DOCUMENTS = 10_000;
const MOST_PASSAGES = 250_000;
const SHOWN = `id, name, bytes, passages, permission, roles, departments::text[] as departments,
  to_char(created_at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') as "createdAt"`;
const PROGRESS = `case when $5::text is null then null when embedding_model = $5 then embedded else 0 end as embedded,
  case when $5 is not null and ${behind('$5')} then embedding_error end as "embeddingError"`;

export type Used = Pick<Services, 'database' | 'extract' | 'directory' | 'audit' | 'routing'>;

const taken = (name: string): Problem =>
  new Problem(
    409,
    'already_exists',
    `There is already a document named ${JSON.stringify(name)}. Delete it first, or choose another name.`,
  );

export function documentRoutes({ database, extract, directory, audit, routing }: Used, embedding: Embedding): Handlers['routes'] {
  /** An organisation's uploads take turns, so that it cannot occupy every thread that reads files. */
  const inTurn = queueByKey();

  async function checkRoom(org: string, name: string, more: number): Promise<void> {
    const [held] = await database.unscoped().query<{ documents: number; passages: number | null; isTaken: boolean | null }>(
      `select count(*)::integer as documents, sum(passages)::integer as passages, bool_or(name = $2) as "isTaken"
      from knowledge_documents where org = $1 and ready`,
      [org, name],
    );
    if (held!.isTaken) throw taken(name);
    if (held!.documents < MOST_DOCUMENTS && (held!.passages ?? 0) + more <= MOST_PASSAGES) return;
    const [documents, passages] = [MOST_DOCUMENTS, MOST_PASSAGES].map((most) => most.toLocaleString('en'));
    throw new Problem(409, 'knowledge_full', `There can be ${documents} documents and ${passages} passages. Delete some first.`);
  }

  async function upload(request: RouteRequest): Promise<unknown> {
    const [store, org, id] = [database.unscoped(), request.org.id, randomUUID()];
    const uploader = request.principal?.kind === 'member' ? request.principal.member.id : null;
    const { name, bytes } = await uploadIn(request);
    const { permission, roles, departments } = await audienceOf(request, directory);
    const sections = await extract.sections(name, bytes, request.query.charset);
    const warnings = sections.filter(({ isUnread }) => isUnread).map(({ text }) => text);
    const passages = [...passagesOf(sections.filter(({ isUnread }) => !isUnread))];
    await checkRoom(org, name, passages.length);
    await sweep(store, org);
    await store.query(
      `insert into knowledge_documents (id, org, name, permission, roles, departments, bytes, passages, uploader)
      values ($1, $2, $3, $4, $5::text[], $6::text[]::uuid[], $7, $8, $9)`,
      [id, org, name, permission, roles, departments, bytes.length, passages.length, uploader],
    );
    try {
      const words = await addPassages(store, { org, id, name }, passages);
      return await store.transaction(async (inside) => {
        const [document] = await inside.query<object>(
          `update knowledge_documents set ready = true, words = $2 where id = $1 returning ${SHOWN}`,
          [id, words],
        );
        const payload = { id, name, permission, roles: [...roles], departments: [...departments] };
        await audit.append({ org, actor: request.actor, type: 'knowledge.uploaded', payload }, inside);
        return { ...document, ...(warnings.length > 0 && { warnings }) };
      });
    } catch (error) {
      // The commit may have succeeded though its answer was lost.
      await store.query('update knowledge_documents set ready = false where id = $1', [id]);
      await purge(store, org, id);
      throw (error as { code?: string }).code === '23505' ? taken(name) : error;
    }
  }

  return {
    async upload(request) {
      const document = await inTurn(request.org.id, () => upload(request));
      embedding.hasten(request.org);
      return document;
    },

    async list({ org, principal, page }) {
      const isLimited = principal?.kind === 'member' && !holds(principal.member, 'knowledge.manage');
      const model = await routing.embeddingModel({ org });
      const rows = await database.unscoped().query<{ id: string }>(
        `select ${SHOWN}, ${PROGRESS} from knowledge_documents
        where org = $1 and ready and ${READABLE} and ($3::uuid is null or id > $3) order by id limit $4`,
        [org.id, isLimited ? readerOf(principal.member) : null, page.cursor ?? null, page.limit + 1, model ?? null],
      );
      return pageOf(rows, page.limit, ({ id }) => id);
    },

    async remove({ org: { id: org }, params, actor }) {
      const [store, id] = [database.unscoped(), params.id!];
      if (!isUuid(id)) throw notFound('document');
      await store.transaction(async (inside) => {
        const [payload] = await inside.query<{ id: string; name: string }>(
          'update knowledge_documents set ready = false where org = $1 and id = $2 and ready returning id, name',
          [org, id],
        );
        if (!payload) throw notFound('document');
        await audit.append({ org, actor, type: 'knowledge.deleted', payload }, inside);
      });
      await purge(store, org, id);
      await sweep(store, org);
    },
  };
}

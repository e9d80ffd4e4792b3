import { schemas, type Contribution, type JsonObject, type JsonSchema } from 'ffai-agent/sdk';
import { accessOf } from './access.ts';
import { PAGE } from './request.ts';

const text = { type: 'string' };
const PROBLEM = {
  type: 'object',
  required: ['title', 'status', 'code', 'detail'],
  properties: {
    type: text,
    title: text,
    status: { type: 'integer' },
    code: { ...text, description: 'Stable, for programs.' },
    detail: text,
  },
};
const PAGING = [
  { name: 'cursor', in: 'query', schema: text, description: 'The nextCursor of the page before.' },
  { name: 'limit', in: 'query', schema: { type: 'integer', minimum: 1, maximum: PAGE.most, default: PAGE.usual } },
];

/** The SDK's message and event schemas, so that a route can refer to them as `#/components/schemas/NAME`. */
function sharedSchemas(): JsonObject {
  const named = [schemas.message, schemas.event].flatMap(({ $defs, ...root }) => {
    const moved = JSON.stringify({ [root.title as string]: root, ...$defs }).replaceAll(
      '"#"',
      `"#/$defs/${root.title as string}"`,
    );
    return Object.entries(
      JSON.parse(moved.replaceAll('#/$defs/', '#/components/schemas/'), (key, value: unknown) =>
        key === 'tsType' ? undefined : value,
      ) as JsonObject,
    );
  });
  return Object.fromEntries(named);
}

const listOf = (items: JsonSchema): JsonSchema => ({
  type: 'object',
  required: ['items', 'nextCursor'],
  properties: { items: { type: 'array', items }, nextCursor: { type: ['string', 'null'] } },
});

function operationOf(route: Contribution<'routes'>): JsonObject {
  const { path, summary, list, query = {}, body, upload, download = [], reply, status = 200, stream } = route.spec;
  const access = accessOf(route);
  const content = {
    ...(reply && { 'application/json': { schema: list ? listOf(reply) : reply } }),
    ...Object.fromEntries(download.map((type) => [type, { schema: text }])),
    ...(stream && { 'text/event-stream': { schema: { $ref: '#/components/schemas/TurnEvent' } } }),
  };
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({ name, in: 'path', required: true, schema: text }));
  return {
    operationId: `${route.plugin.id}.${route.name}`,
    tags: [route.plugin.id],
    summary,
    'x-access': access,
    security: access.includes('public') ? [] : [{ key: [] }, { cookie: [] }],
    parameters: [
      ...inPath,
      ...Object.entries(query).map(([name, schema]) => ({ name, in: 'query', schema })),
      ...(list ? PAGING : []),
    ],
    requestBody: (body ?? upload) && { required: true, content: { [upload ?? 'application/json']: { schema: body ?? text } } },
    responses: {
      ...(Object.keys(content).length > 0
        ? { [status]: { description: 'Success.', content } }
        : { '2XX': { description: 'Success.' } }),
      default: {
        description: 'A problem.',
        content: { 'application/problem+json': { schema: { $ref: '#/components/schemas/Problem' } } },
      },
    },
  };
}

export function openApiFor(routes: readonly Contribution<'routes'>[], version: string): JsonObject {
  const paths: Record<string, JsonObject> = {};
  for (const route of routes) (paths[route.spec.path] ??= {})[route.spec.method.toLowerCase()] ??= operationOf(route);
  return {
    openapi: '3.1.0',
    info: { title: 'FFAI Agent', version },
    paths,
    components: {
      schemas: { Problem: PROBLEM, ...sharedSchemas() },
      securitySchemes: {
        key: { type: 'http', scheme: 'bearer' },
        cookie: { type: 'apiKey', in: 'cookie', name: 'ffai_session' },
      },
    },
  };
}

// Asks a server for its tools, and decides of each whether it can be offered.
import { setImmediate as breathe } from 'node:timers/promises';
import type { Client, StandardSchemaV1 } from '@modelcontextprotocol/client';
import { isObject, isTooDeep, messageOf, type JsonObject } from 'ffai-agent/sdk';
import type { Described, Listed, ToolRow } from './entities.ts';
import { LIMITS } from './limits.ts';
import { publicName } from './offer.ts';
import { READERS } from './readers.ts';
import { safeSchema } from './schema.ts';
import { digest, type Server } from './servers.ts';

export type Found = Pick<ToolRow, 'name' | 'listed' | 'digest'>;

/** The longest name that every vendor of models takes. */
const NAME_CHARS = 64;

const PAGE: StandardSchemaV1<unknown, { unchecked?: unknown; nextCursor?: unknown }> = {
  '~standard': { version: 1, vendor: 'ffai', validate: (value) => ({ value: value as object }) },
};

const textIn = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

function describedIn(tool: JsonObject): Described {
  const annotations = isObject(tool.annotations) ? tool.annotations : undefined;
  const { inputSchema, outputSchema } = tool;
  const title = textIn(tool.title ?? annotations?.title)?.slice(0, 200);
  return { name: tool.name as string, title, description: textIn(tool.description), inputSchema, outputSchema, annotations };
}

export async function pagesOf(client: Client, signal: AbortSignal): Promise<{ tools: Described[]; warning?: string }> {
  const [tools, cursors] = [new Map<string, Described>(), new Set<string>()];
  const done = (warning?: string): { tools: Described[]; warning?: string } => ({ tools: [...tools.values()], warning });
  let [cursor, chars]: [string | undefined, number] = [undefined, 0];
  do {
    const page = await client.request({ method: 'tools/list', params: cursor ? { cursor } : {} }, PAGE, { signal });
    if (!Array.isArray(page.unchecked)) throw new Error('Its reply has no list of tools.');
    for (const tool of page.unchecked as unknown[]) {
      if (!isObject(tool) || !textIn(tool.name) || tools.has(tool.name as string)) continue;
      const described = describedIn(isTooDeep(tool) ? { name: tool.name } : tool);
      if (tools.size === LIMITS.tools || (chars += JSON.stringify(described).length) > LIMITS.messageBytes)
        return done(`It lists too much, so only its first ${tools.size} tools are offered.`);
      tools.set(described.name, described);
    }
    cursor = textIn(page.nextCursor);
    if (cursor && cursors.has(cursor)) return done('It repeats a cursor, so its list may be incomplete.');
    if (cursor && cursors.add(cursor).size === LIMITS.pages) return done(`Only its first ${LIMITS.pages} pages were read.`);
  } while (cursor);
  return done();
}

function nameFor(server: string, name: string): string {
  const room = NAME_CHARS - publicName(server, '').length;
  if (/^[\w-]+$/.test(name) && name.length <= room) return name;
  return `${name.replace(/[^\w-]+/g, '_').slice(0, Math.max(0, room - 9))}_${digest(name).slice(0, 8)}`;
}

function vet(described: Described): Listed {
  const { name, inputSchema, outputSchema } = described;
  if (JSON.stringify(described).length > LIMITS.toolChars)
    return { described: { name: name.slice(0, 200) }, flaw: `Its definition has over ${LIMITS.toolChars} characters.` };
  const listed: Listed = { described };
  try {
    const input = { type: 'object', ...safeSchema(inputSchema) };
    if (input.type !== 'object') throw new Error('Its type is not "object".');
    listed.input = input;
    listed.output = outputSchema === undefined ? undefined : safeSchema(outputSchema);
  } catch (error) {
    // A tool works without its output schema.
    if (!listed.input) listed.flaw = `Its input schema cannot be used: ${messageOf(error).slice(0, 500)}`;
  }
  return listed;
}

export async function vetted(server: Server, tools: readonly Described[], capabilities: object): Promise<Found[]> {
  const known = new Map(server.tools.map((row) => [row.digest, row.listed]));
  const found = new Map<string, Found>();
  for (const described of tools) {
    const [name, sum] = [nameFor(server.name, described.name), digest(described)];
    if (!known.has(sum)) await breathe();
    found.set(name, { name, digest: sum, listed: known.get(sum) ?? vet(described) });
  }
  for (const [reader, { capability, description, properties, required }] of Object.entries(READERS)) {
    if (!(capability in capabilities)) continue;
    const input = { type: 'object', properties, required, additionalProperties: false };
    const described = { name: reader, description: `${description}: ${server.name}.`, inputSchema: input };
    const name = nameFor(server.name, found.has(reader) ? `mcp ${reader}` : reader);
    found.set(name, { name, digest: digest([reader, described]), listed: { described, input, reader } });
  }
  return [...found.values()];
}

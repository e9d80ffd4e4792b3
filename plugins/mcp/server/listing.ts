// The member's tools, as MCP describes them.
import type { Tool } from '@modelcontextprotocol/server';
import { isObject, memoise, type JsonSchema, type NamedTool } from 'ffai-agent/sdk';
import { AGENT_TOOL } from './used.ts';

export const isUpstream = ({ executor }: NamedTool): boolean => executor === 'mcp';

/** Older clients take only an object as structured content, so any other output stands under `result`. */
export const isWrapped = ({ output }: NamedTool): boolean => output !== undefined && output.type !== 'object';

/** An upstream's `x-mcp-header` is about the requests that are sent to it, not those sent here. */
const withoutHeaders = (key: string, value: unknown): unknown =>
  key === 'x-mcp-header' && typeof value === 'string' ? undefined : value;

/** One `required` that is no list, or one property whose schema is a boolean, makes an older client refuse the whole list. */
const portable = memoise((given: JsonSchema): Tool['inputSchema'] => {
  const schema = JSON.parse(JSON.stringify(given, withoutHeaders)) as Tool['inputSchema'];
  if (!Array.isArray(schema.required)) delete schema.required;
  for (const [name, property] of Object.entries(schema.properties ?? {}))
    if (typeof property === 'boolean') schema.properties![name] = property ? {} : { not: {} };
  return schema;
});

function outputSchemaOf(tool: NamedTool): Tool['outputSchema'] {
  const schema = isUpstream(tool) ? tool.run?.outputSchema : tool.output;
  if (!isObject(schema)) return undefined;
  if (schema.type === 'object') return portable(schema);
  // Its references would point elsewhere once it stood inside another schema.
  if (JSON.stringify(schema).includes('"$ref"')) return undefined;
  return { type: 'object', required: ['result'], properties: { result: portable(schema) } };
}

function describe(tool: NamedTool): Tool {
  const { name, description, effect, input, external = false, run } = tool;
  const title = isUpstream(tool) && typeof run?.title === 'string' ? run.title : undefined;
  return {
    name,
    title,
    description,
    inputSchema: portable(input),
    outputSchema: outputSchemaOf(tool),
    // The agent's own call changes nothing, but those that it makes may.
    annotations: {
      readOnlyHint: effect === 'read' || (effect === 'internal' && name !== AGENT_TOOL),
      destructiveHint: effect === 'destructive' || name === AGENT_TOOL,
      openWorldHint: external || isUpstream(tool) || name === AGENT_TOOL || tool.connection !== undefined,
    },
  };
}

export const listingOf = memoise((tools: readonly NamedTool[]): Tool[] => tools.map(describe));

export const byName = memoise((tools: readonly NamedTool[]) => new Map(tools.map((tool) => [tool.name, tool])));

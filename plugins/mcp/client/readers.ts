// The tools through which a server's resources and prompts are read.
import type { CallToolResult, Client, RequestOptions } from '@modelcontextprotocol/client';
import type { JsonObject } from 'ffai-agent/sdk';

interface Reader {
  capability: 'resources' | 'prompts';
  description: string;
  properties: JsonObject;
  required?: string[];
  read(client: Client, input: JsonObject, options: RequestOptions): Promise<CallToolResult>;
}

const CURSOR = { cursor: { type: 'string', description: 'The nextCursor of the page before.' } };

const pageOf =
  (method: 'resources/list' | 'resources/templates/list' | 'prompts/list', field: string): Reader['read'] =>
  async (client, params, options) => {
    const { [field]: items, nextCursor } = (await client.request({ method, params }, options)) as JsonObject;
    const structuredContent = { [field]: items, nextCursor: nextCursor === params.cursor ? undefined : nextCursor };
    return { content: [{ type: 'text', text: JSON.stringify(structuredContent) }], structuredContent };
  };

export const READERS: Record<string, Reader> = {
  list_resources: {
    capability: 'resources',
    description: 'List the resources, such as documents and records, of this MCP server',
    properties: CURSOR,
    read: pageOf('resources/list', 'resources'),
  },
  list_resource_templates: {
    capability: 'resources',
    description: 'List the URI templates for further resources of this MCP server',
    properties: CURSOR,
    read: pageOf('resources/templates/list', 'resourceTemplates'),
  },
  read_resource: {
    capability: 'resources',
    description: 'Read a resource, by its URI, from this MCP server',
    properties: { uri: { type: 'string' } },
    required: ['uri'],
    async read(client, params, options) {
      const { contents } = await client.request({ method: 'resources/read', params }, options);
      return { content: contents.map((resource) => ({ type: 'resource', resource })) };
    },
  },
  list_prompts: {
    capability: 'prompts',
    description: 'List the prompts of this MCP server',
    properties: CURSOR,
    read: pageOf('prompts/list', 'prompts'),
  },
  get_prompt: {
    capability: 'prompts',
    description: 'Get a prompt, filled in with its arguments, from this MCP server',
    properties: { name: { type: 'string' }, arguments: { type: 'object', additionalProperties: { type: 'string' } } },
    required: ['name'],
    async read(client, params, options) {
      const { messages } = await client.request({ method: 'prompts/get', params }, options);
      return { content: messages.map(({ content }) => content) };
    },
  },
};

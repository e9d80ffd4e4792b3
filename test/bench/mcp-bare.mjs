// That tool on the SDK alone: no sign-in, policy or audit. Its schemas are compiled once.
import { createServer } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { McpServer, createMcpHandler, fromJsonSchema } from '@modelcontextprotocol/server';
import { NAME, SPEC, getOrder } from './mcp-tool.mjs';

const config = {
  description: SPEC.description,
  inputSchema: fromJsonSchema(SPEC.input),
  outputSchema: fromJsonSchema(SPEC.output),
};

function factory() {
  const server = new McpServer({ name: 'bare', version: '1.0.0' });
  server.registerTool(NAME, config, (input) => {
    const order = getOrder(input);
    return { content: [{ type: 'text', text: JSON.stringify(order) }], structuredContent: order };
  });
  return server;
}

const server = createServer({ keepAliveTimeout: 120_000 }, toNodeHandler(createMcpHandler(factory)));
server.listen(0, '127.0.0.1', () => process.send(`http://127.0.0.1:${server.address().port}`));

// The one tool of the MCP benchmark. It is also the entry of the plugin that offers it.
export const NAME = 'orders_get';

export const SPEC = {
  description: 'Get an order.',
  input: { type: 'object', required: ['id'], additionalProperties: false, properties: { id: { type: 'integer' } } },
  output: {
    type: 'object',
    required: ['id', 'status', 'lines'],
    properties: { id: { type: 'integer' }, status: { type: 'string' }, lines: { type: 'array', items: { type: 'object' } } },
  },
};

export const getOrder = ({ id }) => ({
  id,
  status: 'shipped',
  lines: [1, 2, 3].map((line) => ({ line, item: `Item ${id}-${line}`, quantity: line, price: 9.5 * line })),
});

export default () => ({ tools: { get: getOrder } });

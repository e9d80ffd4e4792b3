// The peers' `lookup` (lib/script.mjs), repeated because a plugin cannot import from outside its folder.
const row = (_, i) => ({
  id: 1000 + i,
  name: `Customer number ${i}`,
  status: 'active',
  balance: 125.5 * i,
  updated: '2025-01-15',
});

export default () => ({
  tools: { lookup: ({ key, limit }) => ({ key, rows: Array.from({ length: limit }, row) }) },
});

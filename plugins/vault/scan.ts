import { leavesOf, referenceIn, type Org, type Redaction } from 'ffai-agent/sdk';

export interface Finding {
  readonly kind: 'plain' | 'weak' | 'missing' | 'unused';
  readonly message: string;
  readonly plugin?: string;
  readonly field?: string;
  readonly secret?: string;
}

export function weaknessOf(value: string): string | undefined {
  if (value.length < 16) return 'It has fewer than 16 characters.';
  if (new Set(value).size < 8) return 'It has fewer than 8 different characters.';
  if (/passw(or)?d|changeme|example|qwerty|12345678|abcdefgh/i.test(value)) return 'It holds a common word or sequence.';
}

/** Where the plugins' config names a secret. */
export const referencesIn = (org: Org): { plugin: string; field: string; secret: string }[] =>
  [...org.plugins].flatMap(([plugin, { config }]) =>
    [...leavesOf(config)].flatMap(([field, leaf]) =>
      referenceIn(leaf) === undefined ? [] : [{ plugin, field, secret: referenceIn(leaf)! }],
    ),
  );

/** A model profile keeps its key as `model.NAME` and an MCP server as `mcp.NAME`, which no config mentions. */
const KEEPERS = Object.entries({ 'model.': 'profiles', 'mcp.': 'mcp' });

export const usersOf = (references: ReturnType<typeof referencesIn>, name: string): { plugin: string; field: string }[] => [
  ...KEEPERS.flatMap(([start, plugin]) => (name.startsWith(start) ? { plugin, field: name.slice(start.length) } : [])),
  ...references.filter(({ secret }) => secret === name).map(({ plugin, field }) => ({ plugin, field })),
];

/** Findings name places, and never values. */
export function scan(org: Org, secrets: ReadonlyMap<string, string>, redaction: Redaction): Finding[] {
  const findings: Finding[] = [];
  for (const [plugin, { config }] of org.plugins) {
    const redacted = leavesOf(redaction.json(config));
    for (const [field, leaf] of leavesOf(config)) {
      const isPlain =
        referenceIn(leaf) === undefined &&
        (redacted.get(field) !== leaf || [...secrets.values()].some((value) => String(leaf).includes(value)));
      if (isPlain)
        findings.push({
          kind: 'plain',
          plugin,
          field,
          message: `This holds a credential in plain text. Move it to the vault. ${weaknessOf(String(leaf)) ?? ''}`.trim(),
        });
    }
  }
  const references = referencesIn(org);
  for (const reference of references)
    if (!secrets.has(reference.secret))
      findings.push({ kind: 'missing', ...reference, message: 'The vault has no such secret.' });
  for (const [secret, value] of secrets) {
    const weakness = weaknessOf(value);
    if (weakness) findings.push({ kind: 'weak', secret, message: weakness });
    if (usersOf(references, secret).length === 0)
      findings.push({ kind: 'unused', secret, message: 'No config names this secret.' });
  }
  return findings;
}

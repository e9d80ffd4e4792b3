/** docs/mcp-servers.md states these for users. */
export const LIMITS = {
  servers: 50,
  tools: 2_000,
  pages: 500,
  /** A server with more tools has them found by search. */
  directTools: 30,
  descriptionChars: 4_000,
  toolChars: 100_000,
  /** Of a schema with its references written out. */
  schemaParts: 5_000,
  messageBytes: 16 * 1024 * 1024,
  connectMs: 10_000,
  listMs: 30_000,
  callMs: 60_000,
  freshMs: 5 * 60_000,
  idleMs: 10 * 60_000,
  /** How long the call of an older server stays open for the member's answer. */
  answerMs: 10 * 60_000,
  inputRounds: 10,
  inputFields: 30,
  links: 2_000,
  files: 20,
};

import { defineEntity, type JsonObject, type McpServerSpec, type Services } from 'ffai-agent/sdk';

export type ClientUsed = Pick<
  Services,
  | 'database'
  | 'snapshots'
  | 'contributions'
  | 'callers'
  | 'orgs'
  | 'directory'
  | 'secrets'
  | 'vault'
  | 'credentials'
  | 'egress'
  | 'files'
  | 'keys'
  | 'audit'
  | 'redaction'
  | 'settings'
  | 'log'
>;

export type Effect = 'read' | 'write' | 'destructive';

export interface Definition extends McpServerSpec {
  enabled?: boolean;
}

export interface Health {
  state: 'ok' | 'failing' | 'needs_sign_in' | 'unlisted';
  error?: string;
  warning?: string;
  /** When its tools were last listed. */
  listedAt?: string;
  ms?: number;
  protocol?: string;
  software?: string;
}

export interface ServerRow {
  org: string;
  name: string;
  definition: Definition;
  address: string;
  health: Health;
  listedBy: string | null;
  checkedAt: Date;
}

/** What a server says of a tool. Any change to it takes the tool's class away. */
export interface Described {
  name: string;
  title?: string;
  description?: string;
  inputSchema?: unknown;
  outputSchema?: unknown;
  annotations?: JsonObject;
}

export interface Listed {
  described: Described;
  /** The schemas, made safe to compile. */
  input?: JsonObject;
  output?: JsonObject;
  /** Why the tool is not offered. */
  flaw?: string;
  /** One of ours, which reads the server's resources or prompts. */
  reader?: string;
}

export interface ToolRow {
  org: string;
  server: string;
  /** What follows `mcp__SERVER__`. */
  name: string;
  listed: Listed;
  digest: string;
  isGone: boolean;
  /** An admin's class, with what it was given for. */
  classed: { effect?: Effect; digest?: string; described?: Described };
  enabled: boolean;
  /** When there are any, only members with one of these roles get the tool. */
  roles: string[];
}

export const ServerRows = defineEntity<ServerRow>({
  table: 'mcp_servers',
  key: ['org', 'name'],
  fields: { org: 'uuid', name: 'text', definition: 'json', address: 'text', health: 'json', listedBy: 'uuid', checkedAt: 'time' },
});

export const ToolRows = defineEntity<ToolRow>({
  table: 'mcp_tools',
  key: ['org', 'server', 'name'],
  fields: {
    org: 'uuid',
    server: 'text',
    name: 'text',
    listed: 'json',
    digest: 'text',
    isGone: 'boolean',
    classed: 'json',
    enabled: 'boolean',
    roles: 'json',
  },
});

import type { Schema, Values } from '../schema/schema.ts';

export interface Plugin {
  id: string;
  version: string;
  description: string;
  enabled: boolean;
  pilotRoles: string[];
  required: boolean;
  active: boolean;
  runtime: 'process' | 'isolate';
  problem?: string;
  missingSecrets: string[];
}

export interface Tool {
  name: string;
  description: string;
  effect: string;
  permission?: string;
}

export interface Details extends Plugin {
  config: Values;
  schema?: Schema;
  grants: string[];
  tools: Tool[];
  permissions: { name: string; description: string }[];
  setBy?: string;
  setAt?: string;
}

export const addressOf = (id: string): string => `#/admin/plugins/${id}`;

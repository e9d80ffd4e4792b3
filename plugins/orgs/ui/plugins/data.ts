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

/** `web` serves these pages, so whoever switched it off here could not switch it on again. */
export const isFixed = ({ id, required }: Plugin): boolean => required || id === 'web';

export const addressOf = (id: string): string => `#/admin/plugins/${id}`;

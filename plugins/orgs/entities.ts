import { defineEntity, type JsonObject } from 'ffai-agent/sdk';

export interface OrgRow {
  id: string;
  name: string;
  createdAt: Date;
}

export const Orgs = defineEntity<OrgRow>({ table: 'orgs', key: ['id'], fields: { id: 'uuid', name: 'text', createdAt: 'time' } });

export interface MemberRow {
  id: string;
  org: string;
  email: string;
  name: string;
  role: 'admin' | 'member';
  language: string;
  timeZone: string;
  createdAt: Date;
}

export const Members = defineEntity<MemberRow>({
  table: 'members',
  key: ['id'],
  fields: {
    id: 'uuid',
    org: 'uuid',
    email: 'text',
    name: 'text',
    role: 'text',
    language: 'text',
    timeZone: 'text',
    createdAt: 'time',
  },
});

export interface PluginSetting {
  org: string;
  plugin: string;
  enabled: boolean;
  config: JsonObject;
}

export const PluginSettings = defineEntity<PluginSetting>({
  table: 'plugin_settings',
  key: ['org', 'plugin'],
  fields: { org: 'uuid', plugin: 'text', enabled: 'boolean', config: 'json' },
});

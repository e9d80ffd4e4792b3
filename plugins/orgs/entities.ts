import { defineEntity, type Member, type MemberRecord, type PluginSetting } from 'ffai-agent/sdk';

export interface OrgRow {
  org: string;
  name: string;
  suspended: boolean;
  createdAt: Date;
}

export const Orgs = defineEntity<OrgRow>({
  table: 'orgs',
  key: ['org'],
  fields: { org: 'uuid', name: 'text', suspended: 'boolean', createdAt: 'time' },
});

export interface Department {
  id: string;
  org: string;
  parent: string | null;
  name: string;
}

export const Departments = defineEntity<Department>({
  table: 'departments',
  key: ['id'],
  fields: { id: 'uuid', org: 'uuid', parent: 'uuid', name: 'text' },
});

export interface Role {
  org: string;
  name: string;
  permissions: string[];
  dataScope: Member['dataScope'];
  /** Members of these groups at the identity provider hold the role. */
  groups: string[];
}

export const Roles = defineEntity<Role>({
  table: 'roles',
  key: ['org', 'name'],
  fields: { org: 'uuid', name: 'text', permissions: 'json', dataScope: 'text', groups: 'json' },
});

export const Members = defineEntity<MemberRecord>({
  table: 'members',
  key: ['id'],
  fields: {
    id: 'uuid',
    org: 'uuid',
    kind: 'text',
    status: 'text',
    email: 'text',
    name: 'text',
    roles: 'json',
    groups: 'json',
    department: 'uuid',
    externalId: 'text',
    language: 'text',
    timeZone: 'text',
    generation: 'integer',
    hasJoined: 'boolean',
    createdAt: 'time',
  },
});

export const PluginSettings = defineEntity<Omit<PluginSetting, 'setAt'> & { org: string; plugin: string; setAt: Date }>({
  table: 'plugin_settings',
  key: ['org', 'plugin'],
  fields: { org: 'uuid', plugin: 'text', enabled: 'boolean', config: 'json', pilotRoles: 'json', setBy: 'text', setAt: 'time' },
});

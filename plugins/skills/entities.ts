import { defineEntity, type ParsedSkill } from 'ffai-agent/sdk';

export interface Version {
  org: string;
  owner: string;
  member: string | null;
  name: string;
  version: number;
}

const VERSION = { org: 'uuid', owner: 'uuid', member: 'uuid', name: 'text', version: 'integer' } as const;

export const Versions = defineEntity<Version & { latest: boolean; skill: ParsedSkill & { files: string[] }; createdAt: Date }>({
  table: 'skills',
  key: ['org', 'owner', 'name', 'version'],
  fields: { ...VERSION, latest: 'boolean', skill: 'json', createdAt: 'time' },
});

export const Files = defineEntity<Version & { path: string; text: string }>({
  table: 'skill_files',
  key: ['org', 'owner', 'name', 'version', 'path'],
  fields: { ...VERSION, path: 'text', text: 'text' },
});

import { defineEntity, type Surface } from 'ffai-agent/sdk';

export interface DisplayRow {
  id: string;
  org: string;
  member: string;
  session: string;
  /** Otherwise a tool showed it, and the model can neither read nor change it. */
  byModel: boolean;
  /** The plugin whose own code made it. */
  plugin: string | null;
  title: string;
  versions: number;
  updatedAt: Date;
}

export interface Version {
  display: string;
  version: number;
  org: string;
  title: string;
  text: string;
  surface: Surface;
  createdAt: Date;
}

export interface Link {
  id: string;
  org: string;
  display: string;
  version: number;
  digest: string;
  expiresAt: Date;
}

export const DisplayRows = defineEntity<DisplayRow>({
  table: 'displays',
  key: ['id'],
  fields: {
    id: 'uuid',
    org: 'uuid',
    member: 'uuid',
    session: 'uuid',
    byModel: 'boolean',
    plugin: 'text',
    title: 'text',
    versions: 'integer',
    updatedAt: 'time',
  },
});

export const Versions = defineEntity<Version>({
  table: 'display_versions',
  key: ['display', 'version'],
  fields: { display: 'uuid', version: 'integer', org: 'uuid', title: 'text', text: 'text', surface: 'json', createdAt: 'time' },
});

export const Links = defineEntity<Link>({
  table: 'display_links',
  key: ['id'],
  fields: { id: 'uuid', org: 'uuid', display: 'uuid', version: 'integer', digest: 'text', expiresAt: 'time' },
});

export const Presses = defineEntity<{ display: string; digest: string; org: string; pressedAt: Date; isFinal: boolean }>({
  table: 'display_presses',
  key: ['display', 'digest'],
  fields: { display: 'uuid', digest: 'text', org: 'uuid', pressedAt: 'time', isFinal: 'boolean' },
});

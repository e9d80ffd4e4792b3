import { useMe } from 'ffai-agent/sdk/ui';
import { t } from './text.ts';

export type Scope = 'member' | 'organisation';

export interface Reference {
  name: string;
  scope: Scope;
}

export const KINDS = { user: t('Profile'), feedback: t('Feedback'), project: t('Projects'), reference: t('Reference') };

export interface Listed extends Reference {
  kind: keyof typeof KINDS;
  description: string;
  updatedAt: string;
}

export interface Memory extends Listed {
  body: string;
  links: Reference[];
  backlinks: Reference[];
}

/** A page of memories: its address, and whose can be changed there. */
export interface Place {
  home: string;
  editable?: Scope;
}

export function useBase(scope: Scope): string {
  const { base } = useMe();
  return scope === 'member' ? '/api/me' : base;
}

/** Names that differ only in case, width or spacing are one name. */
export const keyOf = (name: string): string => name.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').trim();

/** The shell decodes an address once, so what would end a name there is encoded twice. */
export const restOf = ({ scope, name }: Reference): string =>
  `${scope}/${encodeURI(name.replace(/[%/?#]/g, encodeURIComponent))}`;

export function referenceIn(rest: string): Reference {
  const [scope, name = ''] = rest.split('/');
  return { scope: scope === 'organisation' ? scope : 'member', name: decodeURIComponent(name) };
}

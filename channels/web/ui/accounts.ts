import type { SignIns } from 'ffai-agent/sdk/client';
import { api } from 'ffai-agent/sdk/ui';
import { restart } from './arrival.ts';
import { forgetDrafts } from './workbench/drafts.ts';

export const switchTo = async ({ id, url }: SignIns['others'][number]): Promise<void> =>
  url ? location.assign(url) : api.request('POST', '/api/sign-in/switch', { org: id }).then(() => restart());

export const signOut = (): Promise<void> => api.request('POST', '/api/sign-out').then(() => (forgetDrafts(), restart()));

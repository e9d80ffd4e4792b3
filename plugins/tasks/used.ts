import type { Caller, Services } from 'ffai-agent/sdk';

export type Uses =
  | 'database'
  | 'jobs'
  | 'turns'
  | 'tools'
  | 'events'
  | 'journal'
  | 'sessions'
  | 'blobs'
  | 'bus'
  | 'callers'
  | 'notify'
  | 'contributions'
  | 'settings'
  | 'log';
export type Used = Pick<Services, Uses>;

export interface Config {
  maxRunning: number;
  maxWakeUps: number;
  silenceSeconds: number;
}

/** Nothing if the member is suspended, or the plugin has been switched off for them. */
export async function configFor({ callers, settings: { plugin } }: Used, { org, member }: Caller): Promise<Config | undefined> {
  const rights = await callers.rights({ org, member });
  return rights && plugin.isOn(rights) ? (plugin.configFor(rights.org) as unknown as Config) : undefined;
}

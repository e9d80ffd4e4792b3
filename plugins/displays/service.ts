import type { Caller, Displays, RenderedDisplay, Services } from 'ffai-agent/sdk';
import type { Version } from './entities.ts';
import { press } from './press.ts';
import type { DisplayStore } from './store.ts';

export type Used = Pick<
  Services,
  'database' | 'contributions' | 'callers' | 'turns' | 'tools' | 'sessions' | 'journal' | 'audit' | 'settings'
>;

/** By the first renderer for the channel that is on for this member. With none, there is only the text. */
export async function rendered(
  { contributions, callers }: Used,
  caller: Caller,
  stored: Version,
  channel: string,
): Promise<Omit<RenderedDisplay, 'session' | 'versions'>> {
  const { display: id, version, title, text, surface, createdAt } = stored;
  const rights = await callers.rights(caller);
  const renderer =
    rights && contributions.list('renderers').find(({ spec, plugin }) => spec.channel === channel && plugin.isOn(rights));
  const content = renderer && (await (await renderer.load())({ id, version, title, text, surface }, rights));
  return { id, version, title, text, createdAt: createdAt.toISOString(), content };
}

export const serviceFor = (used: Used, store: DisplayStore): Displays => ({
  async render(caller, { id, version, channel }) {
    const display = await store.get(caller, id);
    const shown = await rendered(used, caller, await store.version(display, version), channel);
    return { ...shown, session: display.session, versions: display.versions };
  },
  press: (caller, pressed) => press(used, store, caller, pressed),
});

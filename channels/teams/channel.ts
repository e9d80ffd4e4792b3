import type { ChatChannel } from 'ffai-agent/sdk';
import type { Microsoft } from './microsoft.ts';
import { split } from './split.ts';

/** A little under Teams' limits, since requests that leave apart can arrive together. */
export const channelOn = (microsoft: () => Promise<Microsoft>): ChatChannel => ({
  rates: {
    chat: [
      { count: 6, seconds: 1 },
      { count: 7, seconds: 2 },
      { count: 55, seconds: 30 },
      { count: 1700, seconds: 3600 },
    ],
    tenant: [{ count: 45, seconds: 1 }],
  },
  split: (text) => split(text),
  send: async (...request) => (await microsoft()).send(...request),
  replace: async (...request) => (await microsoft()).replace(...request),
  typing: async (...request) => (await microsoft()).typing(...request),
  fetch: async (...request) => (await microsoft()).fetch(...request),
  openPersonal: async (...request) => (await microsoft()).openPersonal(...request),
  streaming: {
    everyMs: 1200,
    mostMs: 110_000,
    update: async (...request) => (await microsoft()).update(...request),
    finish: async (...request) => (await microsoft()).finish(...request),
  },
});

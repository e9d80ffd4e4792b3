import { hkdfSync } from 'node:crypto';
import type { Keys } from '../../sdk/index.ts';

const derive = (rootKey: Buffer, info: string): Buffer => Buffer.from(hkdfSync('sha256', rootKey, 'ffai-agent', info, 32));

/** `owner` is a plugin's id, or `@kernel`, which no plugin can be called. */
export const keysFor = (rootKey: Buffer, owner: string): Keys => ({
  id: derive(rootKey, 'key id').toString('hex', 0, 4),
  derive: (purpose) => derive(rootKey, `${owner}/${purpose}`),
});

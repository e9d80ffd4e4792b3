import type { Pages } from 'ffai-agent/sdk/ui';
import { Folders } from './Folders.tsx';

export default { folders: Folders } satisfies Pages;

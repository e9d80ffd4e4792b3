import type { Pages } from 'ffai-agent/sdk/ui';
import { Artifacts } from './Artifacts.tsx';
import './displays.css';
import { Inline } from './Inline.tsx';
import { Shown } from './Shown.tsx';

export default { inline: Inline, shown: Shown, displays: Artifacts } satisfies Pages;

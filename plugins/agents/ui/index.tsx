import type { Pages } from 'ffai-agent/sdk/ui';
import './agents.css';
import { Spawned } from './Spawned.tsx';
import { Tree } from './Tree.tsx';
import { TypeList } from './TypeList.tsx';

export default { agents: Tree, spawned: Spawned, 'agent-types': TypeList } satisfies Pages;

import { definePlugin } from 'ffai-agent/sdk';
import { serverHandlers, type ServerUsed } from './server/index.ts';

export default definePlugin<keyof ServerUsed>((used) => serverHandlers(used));

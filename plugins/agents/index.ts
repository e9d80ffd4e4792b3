import { definePlugin } from 'ffai-agent/sdk';
import { spawnBehind, stoppedBehind } from './background.ts';
import { errandFor, type Order } from './brief.ts';
import { follower } from './runs.ts';
import { scratchpadIn } from './scratchpad.ts';
import { heldBySpawns } from './share.ts';
import { Spawner } from './spawn.ts';
import { agentsIn } from './terms.ts';
import { treeRoutes } from './tree.ts';
import { Types } from './types.ts';
import type { Used } from './used.ts';

export default definePlugin<keyof Used>((used) => {
  const types = new Types(used);
  const [agents, scratchpad] = [agentsIn(used, types), scratchpadIn(used)];
  const spawner = new Spawner(used, agents, scratchpad);
  return {
    services: { agents },
    tools: {
      spawn: (order: Order & { background?: boolean }, call) =>
        order.background ? spawnBehind(used, agents, order, call) : spawner.run(order, call),
      types: async (_input, { caller }) => ({
        types: (await agents.types(caller)).map(({ name, description }) => ({ name, description })),
      }),
      scratch_write: scratchpad.write,
      scratch_read: scratchpad.read,
    },
    followers: { subagent: follower },
    taskAgents: {
      subagent: async (step, call) => ({ errand: await errandFor(used, agents, step, call, true), type: step.type }),
    },
    taskAgentEnds: { hooks: (...ended) => stoppedBehind(used, ...ended) },
    budgetHolders: { subagents: (graph, left) => heldBySpawns(used, graph, left) },
    routes: { ...types.routes(), ...treeRoutes(used) },
  };
});

import { definePlugin } from 'ffai-agent/sdk';
import { ownTools } from './actions.ts';
import { build } from './build.ts';
import { routesFor } from './routes.ts';
import { serviceFor, type Used } from './service.ts';
import { DisplayStore, newId } from './store.ts';
import { messagesOf } from './surface.ts';
import { toolsFor } from './tools.ts';

export default definePlugin<keyof Used>((used) => {
  const store = new DisplayStore(used.database);
  const displays = serviceFor(used, store);
  return {
    services: { displays },
    chatDisplays: { displays },
    tools: toolsFor(store, used.settings.plugin),
    routes: routesFor(used, store, displays),
    renderers: { web: ({ id, surface }) => messagesOf(surface, id) },
    displayKeepers: {
      async store(given, tool, call) {
        const { plugin } = tool;
        // A tool that a plugin only passes on, such as a remote server's, is not its own code.
        const author = { byModel: false, plugin: ownTools(plugin).includes(tool.name) ? plugin.id : null };
        if (plugin.id !== used.settings.plugin.id) return store.keep(call, newId(), author, build(given, plugin));
        const { id, ...display } = given as { id: string };
        return store.keep(call, id, { byModel: true, plugin: null }, build(display, plugin));
      },
    },
  };
});

// The model's tools. They check a display and hand it to `call.show`, like any tool, so it is stored only once the hooks have passed it.
import { Problem, type Display, type Handlers, type PluginInfo, type ToolCall } from 'ffai-agent/sdk';
import { build, type Built } from './build.ts';
import { guide } from './guide.ts';
import { checkRoomAfter, newId, type DisplayStore } from './store.ts';
import { messagesOf } from './surface.ts';

function show(call: ToolCall, id: string, { title, text, surface }: Built): void {
  if (call.session.kind !== 'chat' || call.depth > 0)
    throw new Problem(409, 'nowhere_to_show', 'Only the conversation with the member can show a display. Answer in text.');
  const display = { id, title, text, messages: messagesOf(surface, id) };
  call.show(display);
}

export const toolsFor = (store: DisplayStore, plugin: PluginInfo): Handlers['tools'] => ({
  render(display: Display, call) {
    const id = newId();
    show(call, id, build(display, plugin));
    return { id, version: 1 };
  },

  async update({ id, ...change }: Partial<Display> & { id: string }, call) {
    const before = await store.ofModel(call, id);
    checkRoomAfter(before);
    show(call, before.display, build({ title: before.title, ...change }, plugin, before.surface));
    return { id, version: before.version + 1 };
  },

  async read({ id, version: wanted }: { id: string; version?: number }, call) {
    const { version, title, surface } = await store.ofModel(call, id, wanted);
    return { id, version, title, ...surface };
  },

  guide,
});

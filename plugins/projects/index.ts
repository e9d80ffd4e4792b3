// Each tool and its route hand over to the same method of `Projects`.
import { definePlugin, numberIn, askerOfCall, askerOfRequest, idempotencyKeyOf } from 'ffai-agent/sdk';
import { tableOf } from './displays.ts';
import { Projects, type NewProject, type ProjectChange, type ProjectSearch, type Used } from './projects.ts';
import { addSamples } from './samples.ts';

export default definePlugin<keyof Used | 'settings'>((used) => {
  const projects = new Projects(used);
  return {
    tools: {
      async search(input: ProjectSearch, call) {
        const page = await projects.search(askerOfCall(call), input);
        if (page.items.length > 0)
          call.show(tableOf(page.items, (text) => used.settings.plugin.translate(text, call.member.language)));
        return page;
      },
      get: ({ number }: { number: number }, call) => projects.get(askerOfCall(call), number),
      create: (input: NewProject, call) => projects.create(askerOfCall(call), input, call.idempotencyKey),
      update: ({ number, ...change }: ProjectChange & { number: number }, call) =>
        projects.update(askerOfCall(call), number, change),
    },
    routes: {
      search: (request) => projects.search(askerOfRequest(request), { ...request.query, ...request.page }),
      get: (request) => projects.get(askerOfRequest(request), numberIn(request, 'project')),
      create: async (request) => projects.create(askerOfRequest(request), await request.body(), idempotencyKeyOf(request)),
      async update(request) {
        const asker = askerOfRequest(request);
        const { number } = await projects.get(asker, numberIn(request, 'project'));
        return projects.update(asker, number, await request.body());
      },
    },
    samples: { projects: (org, members) => addSamples(projects, org, members) },
  };
});

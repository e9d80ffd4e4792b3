import { Problem, definePlugin, memoise, termsOf, type CatalogTool } from 'ffai-agent/sdk';
import MiniSearch from 'minisearch';

const indexOf = memoise((tools: readonly CatalogTool[]) => {
  const index = new MiniSearch({
    fields: ['name', 'keywords', 'description'],
    tokenize: termsOf,
    processTerm: (term) => term,
    searchOptions: { boost: { name: 2, keywords: 2 }, prefix: (term) => term.length > 3 || /^\p{Script=Han}$/u.test(term) },
  });
  index.addAll(
    tools.map(({ name, keywords = [], description }, id) => ({
      id,
      name: name.replace(/([a-z])([A-Z])/g, '$1 $2'),
      keywords: keywords.join(' '),
      description,
    })),
  );
  return index;
});

export default definePlugin<'tools'>(({ tools }) => ({
  tools: {
    async search({ query, limit = 5 }: { query: string; limit?: number }, call) {
      const callable = await tools.listWithin(call);
      const found = indexOf(callable)
        .search(query)
        .map(({ id }) => callable[id as number]!)
        .filter(({ essential }) => !essential);
      if (found.length > 0)
        return {
          tools: found.slice(0, limit).map(({ name, description, effect, input }) => ({ name, description, effect, input })),
        };
      return {
        tools: [],
        hint: `Nothing matches. Try other words, in English too. There are tools from: ${[...new Set(callable.map(({ plugin }) => plugin.id))].join(', ')}.`,
      };
    },

    // The kernel takes a model's call of this as the call that it names, so this runs only if that named this tool again.
    call() {
      throw new Problem(400, 'invalid_arguments', 'Name the tool to call.');
    },
  },
}));

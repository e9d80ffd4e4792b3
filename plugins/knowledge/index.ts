import { askerOfRequest, definePlugin } from 'ffai-agent/sdk';
import { documentRoutes, type Used } from './documents.ts';
import { search, type Question } from './search.ts';

export default definePlugin<keyof Used>((services) => ({
  tools: {
    search: (question: Question, { org, member }) => search(services.database.unscoped(), org.id, member, question),
  },
  routes: {
    ...documentRoutes(services),
    async search(request) {
      const { org, member } = askerOfRequest(request);
      return search(services.database.unscoped(), org, member, await request.body<Question>());
    },
  },
}));

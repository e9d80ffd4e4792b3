import { askerOfCall, askerOfRequest, definePlugin } from 'ffai-agent/sdk';
import { documentRoutes, type Used as ByDocuments } from './documents.ts';
import { embeddingOf, type Used as ByEmbedding } from './embedding.ts';
import { searchOf, type Question } from './search.ts';

export default definePlugin<keyof (ByDocuments & ByEmbedding)>((services) => {
  const [embedding, search] = [embeddingOf(services), searchOf(services)];
  return {
    tools: { search: (question: Question, call) => search(askerOfCall(call), call, question) },
    routes: {
      ...documentRoutes(services, embedding),
      search: async (request) => search(askerOfRequest(request), request.caller, await request.body<Question>()),
    },
    jobs: embedding.jobs,
    stop: embedding.stop,
  };
});

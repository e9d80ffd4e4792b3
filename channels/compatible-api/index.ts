import { definePlugin } from 'ffai-agent/sdk';
import { anthropic, anthropicError } from './anthropic.ts';
import type { Used } from './begin.ts';
import { Exchanges } from './exchanges.ts';
import { modelRoutes } from './models.ts';
import { openAi, openAiError } from './openai.ts';
import { serve } from './serve.ts';

export default definePlugin<keyof Used>((used) => {
  const exchanges = new Exchanges(used.database);
  return {
    errorForms: { openai: openAiError, anthropic: anthropicError },
    routes: {
      completions: (request) => serve(used, exchanges, openAi, request),
      messages: (request) => serve(used, exchanges, anthropic, request),
      ...modelRoutes(used.profiles),
    },
    jobs: { expire: () => exchanges.expire() },
  };
});

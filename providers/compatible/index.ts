import { definePlugin } from 'ffai-agent/sdk';

export default definePlugin<'chatCompletions'>(({ chatCompletions }) => ({
  providers: { compatible: chatCompletions.provider },
}));

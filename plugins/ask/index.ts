import { definePlugin } from 'ffai-agent/sdk';

export default definePlugin(() => ({
  tools: {
    user({ question, options = [] }: { question: string; options?: string[] }, call) {
      if (!call.resumed) return call.suspend({ kind: 'question', question, options });
      const { text } = call.resumed.answer;
      return text === undefined ? { declined: true } : { answer: text };
    },
  },
}));

import { setTimeout as sleep } from 'node:timers/promises';
import { definePlugin } from 'ffai-agent/sdk';
import { nextStep } from './script.ts';

/** A reply comes in this many pieces at most, a little apart, as a model's would. */
const PIECES = 20;
const PAUSE_MS = 15;

export default definePlugin(() => ({
  providers: {
    async demo({ messages }, sink, { signal }) {
      const { text, call } = nextStep(messages);
      const words = text.split(/(?<=[ ，。])/);
      const size = Math.ceil(words.length / PIECES);
      while (words.length > 0) {
        sink.text(words.splice(0, size).join(''));
        await sleep(PAUSE_MS, undefined, { signal });
      }
      return { stop: 'end', calls: call ? [call] : [], usage: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 } };
    },
  },
}));

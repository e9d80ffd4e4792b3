import { memoise } from 'ffai-agent/sdk';
import type { Line } from './line.ts';

type Progress = (message: string, fraction?: number) => void;

/** MCP wants a number that rises each time, which a tool need not give. */
const reporter = memoise((line: Line): Progress => {
  let last = -1;
  return (message, fraction) => {
    last = fraction === undefined ? last + 1 : Math.max(100 * fraction, last + 0.001);
    const total = fraction === undefined || last > 100 ? undefined : 100;
    line.send({
      method: 'notifications/progress',
      params: { progressToken: line.progressToken, message, progress: last, total },
    });
  };
});

/** Nothing unless the client has asked for progress. */
export const progressOn = (line: Line): Progress | undefined => (line.progressToken === undefined ? undefined : reporter(line));

import { translator } from 'ffai-agent/sdk/ui';
import zh from '../locales/zh.json';

export const t = translator(zh);

/** The server words a refusal in English. */
export function translated(error: Error): never {
  throw Object.assign(error, { message: t(error.message) });
}

import { translator } from './text.ts';

export const t = translator();

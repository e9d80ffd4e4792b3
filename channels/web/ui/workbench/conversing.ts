import type { Conversing } from 'ffai-agent/sdk/ui';
import { createContext, use } from 'react';

/** `say` sends a message as the member. A sub-agent's transcript is only for reading. */
export type Talking = Conversing & { say(text: string): Promise<void>; isChild: boolean };

export const ConversingContext = createContext<Talking | undefined>(undefined);
export const useConversing = (): Talking => use(ConversingContext)!;

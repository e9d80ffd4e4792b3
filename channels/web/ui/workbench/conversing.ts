import type { Conversing } from 'ffai-agent/sdk/ui';
import { createContext, use } from 'react';

/** `say` sends a message as the member. */
export type Talking = Conversing & { say(text: string): Promise<void> };

export const ConversingContext = createContext<Talking | undefined>(undefined);
export const useConversing = (): Talking => use(ConversingContext)!;

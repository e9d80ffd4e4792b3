import type { Conversing } from 'ffai-agent/sdk/ui';
import { createContext, use } from 'react';

export const ConversingContext = createContext<Conversing | undefined>(undefined);
export const useConversing = (): Conversing => use(ConversingContext)!;

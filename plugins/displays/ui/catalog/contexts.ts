import { createContext } from 'react';

export interface Pressing {
  isOff: boolean;
  /** Resolves with whether the server took it. */
  press(component: string, event: { name: string; context?: object }): Promise<boolean>;
}

export const PressingContext = createContext<Pressing | undefined>(undefined);
export const TitleContext = createContext('');
/** Inside a button, text is not Markdown. */
export const LabelContext = createContext(false);
/** A button that is a dialog's trigger opens it, and one inside a dialog closes it once it has worked. */
export const DialogContext = createContext<{ open?(): void; close?(): void }>({});

// What the shell gives the components that a plugin's ui/index.tsx exports, by the `area` of each in the manifest.
import type { ComponentType } from 'react';
import type { TurnEvent } from '../client/index.ts';

/** For `app`, `settings`, `admin` and `operator`. */
export interface PageProps {
  /** What follows the page's own address, such as an id. */
  rest: string;
  /** Goes to another `rest`. */
  go(rest: string): void;
}

/** For `setup`: one step of the first run. */
export interface StepProps {
  next(): void;
}

export interface Conversing {
  session: string;
  isRunning: boolean;
  /** Shows a turn that a request of the component's own has started. */
  follow(events?: AsyncGenerator<TurnEvent>): void;
  /** Opens one of the plugin's `canvas` pages. */
  openCanvas(page: string, rest?: string): void;
}

/** For `canvas`: a tab beside the conversation. `revision` goes up with each tool result, and at the end of each turn. */
export interface CanvasProps extends Conversing {
  rest: string;
  revision: number;
}

/** For `result`: shown under each call of its `tools` that succeeded. */
export interface ResultProps extends Conversing {
  input: Record<string, unknown>;
  output: unknown;
}

/** For `display`: shown under each call that made or changed a display. */
export interface DisplayProps extends Conversing {
  id: string;
  version: number;
}

export type Pages = Record<string, ComponentType<never>>;

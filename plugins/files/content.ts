import type { FileBlock } from 'ffai-agent/sdk';
import type { Load } from './limits.ts';

/** The form in which a model with this capability takes a file. */
export interface Native extends Load {
  readonly capability: NonNullable<FileBlock['native']>;
  readonly type: string;
}

/** What was made of an upload. It has `text`, `native` or both. */
export interface Content {
  readonly type: string;
  readonly text?: string;
  readonly native?: Native;
  /** What a model gets of an image, in place of the upload's own bytes. */
  readonly copy?: Buffer;
  readonly warnings?: readonly string[];
}

// A display is plain data, so that a sandboxed tool, a trusted one and the model all say it in the same way.
import type { Caller } from './identity.ts';
import type { JsonObject } from './json.ts';
import type { FollowerRef } from './services/journal.ts';

/** A field of each row. Its label is the field's name unless one is given. */
export interface DisplayField {
  field: string;
  label?: string;
}

export interface DisplayButton {
  label: string;
  primary?: boolean;
  /** The tool that it calls with `input`. Without one, a press starts a turn. */
  tool?: string;
  input?: JsonObject;
  /** Asks for a text first, which becomes this field of the input. */
  ask?: Required<DisplayField>;
}

/** All of it is plain text. */
export interface DisplayCard {
  text?: string;
  facts?: readonly { label: string; value: string }[];
  buttons?: readonly DisplayButton[];
}

/** Any of `card`, `cards`, `chart` and `table`, shown in that order; or else `messages`. */
export interface Display {
  title: string;
  /** For a channel that cannot draw it. By default it is made from the content. */
  text?: string;
  card?: DisplayCard;
  /** A list, such as of records that each have their own buttons. */
  cards?: readonly (DisplayCard & { title: string })[];
  /** Without `rows` it draws the table's. */
  chart?: {
    kind: 'bar' | 'line' | 'area' | 'pie';
    label?: string;
    x: string;
    series: readonly DisplayField[];
    stacked?: boolean;
    rows?: readonly object[];
  };
  /** Without `columns` it has those of the first row. */
  table?: { columns?: readonly DisplayField[]; rows: readonly object[] };
  /** A2UI v0.9.1 messages for one surface. */
  messages?: readonly object[];
}

/** One version of a stored display. */
export interface ShownDisplay {
  id: string;
  version: number;
  title: string;
  text: string;
}

/** What a display's A2UI messages add up to. One that was cleared has no components. */
export interface Surface {
  components: ({ id: string; component: string } & JsonObject)[];
  data: unknown;
}

export interface RenderedDisplay extends ShownDisplay {
  session: string;
  /** How many versions it has. */
  versions: number;
  createdAt: string;
  /** What the channel's renderer made. Absent where there is none: show `text`. */
  content?: unknown;
}

export interface Press {
  id: string;
  version?: number;
  channel: string;
  /** The id of the button. What it does is looked up in the stored display. */
  component: string;
  /** Only the values that the button binds to the display's data are taken from here. */
  context: JsonObject;
  /** Unless the button only reads, the same press is refused from then on. */
  isOnce?: boolean;
  /** Follows the turn or call that it starts. Only `sharedFollower` follows a turn in a shared conversation, and only there may a group hear. */
  follower?: FollowerRef;
  sharedFollower?: FollowerRef;
}

/** A display that is not the caller's is a 404. Without `version`, it is the latest. */
export interface Displays {
  render(caller: Caller, which: { id: string; version?: number; channel: string }): Promise<RenderedDisplay>;
  /**
   * Starts a turn in the display's session, or makes a tool call there, which may end in a request to confirm it. In a
   * display that a plugin's own tool made, a press for one of that plugin's tools is the confirmation, and works once.
   */
  press(
    caller: Caller,
    press: Press,
  ): Promise<{ session: string; turnId?: string; requestId?: string; output?: unknown; isError?: boolean }>;
}

import { Problem, canonical, isProblem, notFound } from 'ffai-agent/sdk';
import type { Caller, Displays, JsonObject, Press, Services } from 'ffai-agent/sdk';
import { TOOL_PREFIX, eventOf, inputOf } from './actions.ts';
import { Presses, type Version } from './entities.ts';
import { digestOf } from './links.ts';
import type { DisplayStore } from './store.ts';

type Used = Pick<Services, 'database' | 'turns' | 'tools' | 'sessions'>;
type Pressed = Awaited<ReturnType<Displays['press']>>;

/** For this long after a press has done its work, the same press is taken for a double one. */
const DOUBLE_MS = 10_000;
const MOST_INPUT_CHARS = 50_000;

/** It starts with a bracket, so that no display can make it a command. */
function messageFor({ title, surface: { components } }: Version, button: string, name: string, input: JsonObject): string {
  const child = components.find(({ id }) => id === button)!.child;
  const { text } = components.find(({ id }) => id === child) ?? { text: undefined };
  const label = typeof text === 'string' && text !== name ? `${text} (${name})` : name;
  return `[${title}] ${label}${Object.keys(input).length > 0 ? `\n${JSON.stringify(input)}` : ''}`;
}

async function once(
  { database }: Used,
  { org, display }: Version,
  digest: string,
  work: () => Promise<Pressed>,
): Promise<Pressed> {
  const presses = database.scoped(org).table(Presses);
  await presses.delete({ display, pressedAt: { $lt: new Date(Date.now() - DOUBLE_MS) } });
  await presses.insert({ display, digest, org, pressedAt: new Date() }).catch((error: unknown) => {
    throw isProblem(error) && error.status === 409
      ? new Problem(409, 'pressed_already', 'This button has just been pressed.')
      : error;
  });
  const pressed = await work().catch(async (error: unknown) => {
    if (isProblem(error) && error.status < 500) await presses.delete({ display, digest });
    throw error;
  });
  // While a request is open the session takes no other call, and after a denial the member may press again at once.
  await (pressed.requestId
    ? presses.delete({ display, digest })
    : presses.update({ display, digest }, { pressedAt: new Date() }));
  return pressed;
}

/** A branch holds copies of the calls that showed a display. No other session may be given its content. */
async function checkShownIn({ sessions }: Used, caller: Caller, session: string, display: string): Promise<void> {
  for (let cursor: string | null | undefined; cursor !== null;) {
    const { items, nextCursor } = await sessions.messages(caller, session, { cursor, limit: 1000 });
    const blocks = items.flatMap(({ content }) => content);
    if (blocks.some((block) => block.type === 'tool_result' && block.displays?.some(({ id }) => id === display))) return;
    cursor = nextCursor;
  }
  throw notFound('display in that session');
}

export async function press(
  used: Used,
  store: DisplayStore,
  caller: Caller,
  { id, version, channel, component, context }: Press,
  within?: string,
): Promise<Pressed> {
  const display = await store.get(caller, id);
  const stored = await store.version(display, version);
  const event = eventOf(stored.surface, component);
  if (!event) throw notFound('button in this display');
  const input = inputOf(event.context ?? {}, context);
  if (JSON.stringify(input).length > MOST_INPUT_CHARS)
    throw new Problem(400, 'invalid_body', `A button sends at most ${MOST_INPUT_CHARS} characters.`);
  const session = within ?? display.session;
  if (session !== display.session) await checkShownIn(used, caller, session, display.id);
  const where = { caller, channel, sessionId: session };
  return once(used, stored, digestOf(canonical({ name: event.name, input })), async () => {
    if (!event.name.startsWith(TOOL_PREFIX))
      return {
        session,
        turnId: (await used.turns.start({ ...where, text: messageFor(stored, component, event.name, input) })).id,
      };
    const result = await used.tools.call({ ...where, name: event.name.slice(TOOL_PREFIX.length), input });
    return result.request
      ? { session, requestId: result.request.id }
      : { session, output: result.output, isError: result.isError };
  });
}

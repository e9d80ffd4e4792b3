// Puts a message to its session.
import { Problem, type FileBlock, type Rights } from 'ffai-agent/sdk';
import { followerFor, type Incoming, type Said } from './incoming.ts';
import { MOST } from './limits.ts';
import type { Membership } from './people.ts';
import { channelNamed, isGroup, type Place, type Used } from './place.ts';
import type { Entry, Step } from './queue.ts';
import { findSession, newSession } from './sessions.ts';

const REPEATED =
  'The member wrote this in a group chat, where what needs their own access could not be read. Answer it here, in private.';
const RESUMED = 'The server stopped during your last reply. Finish what was asked, and repeat nothing that is said or done.';
const READ_ONLY = 'A change was already made or put to the member for this, so nothing can be changed in this turn.';

type Message = Incoming & Said;

function notesOn({ place, isRepeated, resumes, isReadOnly }: Message, { member }: Rights): string[] {
  const name = JSON.stringify(member.name || place.user.name || 'a member');
  return [
    isGroup(place) && `The speaker of that message is ${name}, whose language is ${member.language}.`,
    isRepeated && REPEATED,
    resumes && RESUMED,
    isReadOnly && READ_ONLY,
  ].filter((note) => typeof note === 'string');
}

async function upload(
  used: Used,
  { channel, chat }: Place,
  { caller }: Membership,
  files: Said['files'] = [],
): Promise<string[]> {
  const handler = await channelNamed(used.contributions, channel).load();
  if (!handler.fetch) throw new Problem(400, 'no_files', 'Files cannot be sent here. Attach them on the web.');
  if (files.length > MOST.files) throw new Problem(400, 'too_many_files', `A message can have ${MOST.files} files.`);
  const ids: string[] = [];
  for (const file of files)
    ids.push(...(await used.files.add(caller, [{ name: file.name, bytes: await handler.fetch(chat, file, MOST.fileBytes) }])));
  return ids;
}

export async function converse(used: Used, entry: Entry<Incoming>, given: Message, who: Membership): Promise<Step> {
  const [{ place, text, resumes, isReadOnly }, { caller, rights }] = [given, who];
  const shared = isGroup(place);
  let sessionId = resumes?.session ?? (await findSession(used, place, caller));
  const status = sessionId ? await used.journal.status(sessionId) : undefined;
  if (status?.lease) return { isBlocked: true };
  if (resumes) {
    const [turn, stored] = [
      await used.journal.findTurn(resumes.session, { id: resumes.turn }),
      await used.journal.load(resumes.session),
    ];
    if (turn?.end?.to !== stored?.messages.length) return {};
  }
  if (!sessionId || status?.info.erased) sessionId = await newSession(used, place, caller);

  let { uploads = [] } = given;
  if (given.files?.length) {
    uploads = await upload(used, place, who, given.files);
    await entry.save({ ...given, files: undefined, uploads });
  }
  const readers =
    isReadOnly && (await used.tools.catalog(rights)).filter(({ effect }) => effect === 'read' || effect === 'internal');
  const context = notesOn(given, rights);
  const origin = shared ? (resumes?.origin ?? entry.key) : undefined;
  const options = {
    caller,
    sessionId,
    channel: place.channel,
    text,
    shared: shared || undefined,
    context: context.length > 0 ? context : undefined,
    tools: readers ? readers.map(({ name }) => name) : undefined,
    idempotencyKey: entry.key,
    follower: followerFor({ place, origin, mayStream: place.chat.kind === 'personal' && !resumes, mayResume: !resumes }),
  };
  const start = (files?: FileBlock[]): Promise<unknown> => used.turns.start({ ...options, files });
  await (uploads.length > 0 ? used.files.attach(caller, sessionId, uploads, start) : start());
  if (origin !== entry.key) return {};
  // Until the turn ends, since it may have to be put again in private.
  const redact = used.redaction.within(caller.org, await used.secrets.of(caller.org));
  return { keep: { kind: 'message', text: redact(text), uploads } satisfies Said };
}

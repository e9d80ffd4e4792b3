// Sends the head of a conversation's outbox: at least once, and to the web inbox if the chat will not take it.
import { setTimeout as sleep } from 'node:timers/promises';
import { isProblem, messageOf } from 'ffai-agent/sdk';
import type { Caller, Chat, ChatChannel, ChatFailure, OpenRequest, RenderedDisplay } from 'ffai-agent/sdk';
import { cardOf, plainOf, settled } from './cards.ts';
import { Cards, Links } from './entities.ts';
import { MOST } from './limits.ts';
import { say, type Item, type OpenStream, type Outgoing } from './outgoing.ts';
import type { Pace } from './pace.ts';
import { linkOf } from './people.ts';
import { channelNamed, displaysFor, personOf, type Used } from './place.ts';
import type { Entry, Step } from './queue.ts';
import { pageUrl, wordsFor } from './words.ts';

const LONGEST_SLEEP_MS = 2500;
const LONGEST_BACKOFF_MS = 300_000;
const CARD_CHECK_MS = { least: 15_000, most: 600_000 };

/** The wait for a place within the rates is too long to spend in the job. */
class Paced extends Error {
  readonly waitMs: number;

  constructor(waitMs: number) {
    super('The chat takes no more messages just now.');
    this.waitMs = waitMs;
  }
}

const failureOf = (error: unknown): ChatFailure => (error instanceof Error ? (error as ChatFailure) : {});
const displayUrl = (used: Used, id: string): string => pageUrl(used, `app/displays/${id}`);

export type CardCheck = { request: string; person: string };

/** A request that another plugin follows ends without a word to this one, so its card is looked at, ever less often. */
export async function checkCard(used: Used, which: CardCheck): Promise<void> {
  const card = await used.database.unscoped().table(Cards).findOne(which);
  if (!card) return;
  const { place, org, member, session, createdAt } = card;
  if ((await used.journal.findRequest(which.request))?.state === 'open') {
    const waitMs = Math.min(Math.max((Date.now() - createdAt.getTime()) / 10, CARD_CHECK_MS.least), CARD_CHECK_MS.most);
    return used.jobs.send('checkCard', which, { startAfter: new Date(Date.now() + waitMs) });
  }
  await used.database.batch(await say(used, { place, caller: { org, member } }, `check ${which.request}`, [{ settle: session }]));
}

class Delivery {
  readonly #used: Used;
  readonly #pace: Pace;
  readonly #to: Outgoing;
  #channel!: ChatChannel;
  #chat!: Chat;

  constructor(used: Used, pace: Pace, to: Outgoing) {
    this.#used = used;
    this.#pace = pace;
    this.#to = to;
  }

  get #caller(): Caller {
    return this.#to.caller!;
  }

  async run(): Promise<void> {
    const { item, place } = this.#to;
    this.#channel = await channelNamed(this.#used.contributions, place.channel).load();
    this.#chat = await this.#findChat();
    if ('settle' in item) return this.#settle(item.settle);
    if ('request' in item) return this.#ask(item.request);
    if ('display' in item) return this.#show(item.display);
    if ('card' in item) return void (await this.#send(item));
    if (!item.stream || !(await this.#finish(item.stream, item.text))) await this.#send({ text: item.text });
  }

  /** What the web inbox gets instead. A request is there already. */
  async asText(): Promise<string | undefined> {
    const { item } = this.#to;
    if ('text' in item) return item.text;
    if ('card' in item) return plainOf(item.card);
    const display = 'display' in item && (await this.#render(item.display));
    return display ? this.#textOf(display) : undefined;
  }

  async #findChat(): Promise<Chat> {
    const { place, caller } = this.#to;
    const link = caller && (await linkOf(this.#used, place, caller));
    if (caller && !link)
      throw Object.assign(new Error('The member is not linked to this chat, or may not use it.'), { isFinal: true });
    if (!place.isPrivate) return place.chat;
    if (link?.place?.chat.kind === 'personal') return link.place.chat;
    const chat = await this.#channel.openPersonal(place.user, place.chat);
    const home = { channel: place.channel, user: place.user, chat };
    if (link) await this.#used.database.unscoped().table(Links).update({ id: link.id }, { place: home });
    return chat;
  }

  async #keepPace(): Promise<void> {
    for (let waitMs; (waitMs = this.#pace.take(this.#to.place.channel, this.#channel, this.#chat)) > 0; await sleep(waitMs))
      if (waitMs > LONGEST_SLEEP_MS) throw new Paced(waitMs);
  }

  async #send(content: Parameters<ChatChannel['send']>[1]): Promise<string | undefined> {
    await this.#keepPace();
    return this.#channel.send(this.#chat, content);
  }

  async #finish({ state, nextAt }: OpenStream, text: string): Promise<boolean> {
    if (nextAt > Date.now()) await sleep(nextAt - Date.now());
    await this.#keepPace();
    return this.#channel.streaming!.finish(this.#chat, state, text).then(
      () => true,
      (error: unknown) => failureOf(error).isStopped === true,
    );
  }

  /** Nothing if it has been deleted. */
  #render(which: Extract<Item, { display: object }>['display']): Promise<RenderedDisplay | undefined> {
    return displaysFor(this.#used, this.#caller)
      .then((displays) => displays.render(this.#caller, { ...which, channel: this.#to.place.channel }))
      .catch((error: unknown) => {
        if (!isProblem(error) || error.status !== 404) throw error;
        return undefined;
      });
  }

  async #textOf({ id, text }: RenderedDisplay): Promise<string> {
    const t = await wordsFor(this.#used, this.#caller);
    return `${text}\n\n[${t('Open on the web')}](${displayUrl(this.#used, id)})`;
  }

  async #show(which: Extract<Item, { display: object }>['display']): Promise<void> {
    const display = await this.#render(which);
    if (!display) return;
    if (display.content !== undefined) {
      try {
        return void (await this.#send({ display, url: displayUrl(this.#used, display.id) }));
      } catch (error) {
        if (!failureOf(error).isFinal) throw error;
      }
    }
    for (const text of this.#channel.split(await this.#textOf(display))) await this.#send({ text });
  }

  async #ask(request: OpenRequest): Promise<void> {
    const { database, journal, jobs } = this.#used;
    const [cards, { place }] = [database.unscoped().table(Cards), this.#to];
    const which = { request: request.id, person: personOf(place) };
    if ((await journal.findRequest(request.id))?.state !== 'open') return;
    const earlier = await cards.findOne(which);
    if (earlier?.message) return;
    const isShared = (await journal.status(request.sessionId))?.info.shared === true;
    const card = await cardOf(this.#used, this.#caller, request, isShared, await wordsFor(this.#used, this.#caller));
    // First, since it may be pressed before `send` returns.
    if (!earlier)
      await jobs.after(database.unscoped(), async (store) => {
        const row = { ...which, ...this.#caller, session: request.sessionId, place, card, message: null, createdAt: new Date() };
        await store.table(Cards).insert(row);
        return [{ name: 'checkCard', data: which, startAfter: new Date(Date.now() + CARD_CHECK_MS.least) }];
      });
    await cards.update(which, { message: (await this.#send({ card })) ?? null });
  }

  async #settle(session: string): Promise<void> {
    const [cards, person] = [this.#used.database.unscoped().table(Cards), personOf(this.#to.place)];
    for (const open of await cards.find({ session, person })) {
      const card = await settled(this.#used, open, await wordsFor(this.#used, this.#caller));
      if (!card) continue;
      if (open.message) {
        await this.#keepPace();
        await this.#channel.replace(this.#chat, open.message, { card });
      }
      await cards.delete({ request: open.request, person });
    }
  }
}

export async function deliver(used: Used, pace: Pace, { key, body, attempts, ageMs }: Entry<Outgoing>): Promise<Step> {
  const delivery = new Delivery(used, pace, body);
  try {
    return await delivery.run().then(() => ({}));
  } catch (err) {
    const { retryAfterMs, isFinal } = failureOf(err);
    const failure = used.redaction.text(messageOf(err)).slice(0, 500);
    if (!isFinal && ageMs < MOST.sendMs) {
      if (err instanceof Paced) return { retryMs: err.waitMs };
      return { failure, retryMs: Math.min(retryAfterMs ?? 1000 * 2 ** attempts * (0.5 + Math.random() / 2), LONGEST_BACKOFF_MS) };
    }
    const { caller, place, item, isDisposable } = body;
    used.log.warn({ err, channel: place.channel }, 'A message could not be sent to a chat.');
    if ('settle' in item) await dropClosedCards(used, item.settle, personOf(place));
    const text = caller && !isDisposable && (await used.callers.rights(caller)) && (await delivery.asText());
    if (text) {
      const channel = used.contributions.list('chatChannels').find(({ plugin }) => plugin.id === place.channel);
      const t = await wordsFor(used, caller);
      const title = t('A reply could not be sent to {channel}', { channel: channel?.spec.title ?? place.channel });
      await used.notify.send({ org: caller.org, key: `chat ${key}`, members: [caller.member], title, text, to: [] });
    }
    return { failure };
  }
}

async function dropClosedCards({ database, journal }: Used, session: string, person: string): Promise<void> {
  const cards = database.unscoped().table(Cards);
  for (const { request } of await cards.find({ session, person }))
    if ((await journal.findRequest(request))?.state !== 'open') await cards.delete({ request, person });
}

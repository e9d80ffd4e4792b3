// A code that the bot gives in a personal chat, and that a member enters on the web.
import { randomInt } from 'node:crypto';
import { Problem, type Caller, type Rights } from 'ffai-agent/sdk';
import { Codes, Tenants, type Link } from './entities.ts';
import { MOST, isAllowed } from './limits.ts';
import { say } from './outgoing.ts';
import { addLink } from './people.ts';
import { channelNamed, digestOf, personOf, tenantOf, type Place, type Used } from './place.ts';
import { pageUrl, wordsFor, type Translate } from './words.ts';

/** Without those that are easily mistaken for one another. */
const SIGNS = 'ABCDEFGHJKMNPQRSTVWXYZ23456789';

const digestOfCode = (code: string): string => digestOf(code.toUpperCase().replace(/[\s-]/g, ''));
const unknown = (): Problem =>
  new Problem(400, 'invalid_code', 'This code is wrong or has expired. Send /link in the chat for a new one.');

/** It replaces the person's earlier code. */
export async function invitation(used: Used, place: Place, t: Translate): Promise<string> {
  const half = (): string => Array.from({ length: 4 }, () => SIGNS[randomInt(SIGNS.length)]).join('');
  const [code, expiresAt] = [`${half()}-${half()}`, new Date(Date.now() + MOST.codeMinutes * 60_000)];
  await used.database
    .unscoped()
    .table(Codes)
    .upsert({ person: personOf(place), digest: digestOfCode(code), place, expiresAt });
  return t(
    'To link your account, open [Chat accounts]({url}) and enter **{code}** within {minutes} minutes. Give it to nobody.',
    {
      url: pageUrl(used, 'settings/chats'),
      code,
      minutes: MOST.codeMinutes,
    },
  );
}

/** A code from a tenant that is not the organisation's looks like a wrong one. */
export async function whoseCode(used: Used, rights: Rights, code: string): Promise<Place> {
  if (!(await isAllowed(used, `guess ${rights.member.id}`, MOST.guesses, MOST.guessSeconds)))
    throw new Problem(429, 'too_many_attempts', 'Too many codes have been tried. Try again in 15 minutes.', MOST.guessSeconds);
  const store = used.database.unscoped();
  const { place } = (await store.table(Codes).findOne({ digest: digestOfCode(code), expiresAt: { $gt: new Date() } })) ?? {};
  if (!place || !channelNamed(used.contributions, place.channel).plugin.isOn(rights)) throw unknown();
  if (!(await store.table(Tenants).findOne({ channel: place.channel, tenant: tenantOf(place), org: rights.org.id })))
    throw unknown();
  return place;
}

export async function pair(used: Used, rights: Rights, code: string): Promise<Link> {
  const caller: Caller = { org: rights.org.id, member: rights.member.id };
  const place = await whoseCode(used, rights, code);
  const link = await used.database.unscoped().transaction(async (store) => {
    if ((await store.table(Codes).delete({ digest: digestOfCode(code) })) === 0) throw unknown();
    return addLink(used, store, place, caller, rights.member.generation);
  });
  const t = await wordsFor(used, caller);
  const facts = [
    { label: t('Member'), value: rights.member.name || rights.member.email },
    { label: t('Organisation'), value: rights.org.name },
  ];
  const card = { id: 'linked', title: t('Your account is linked'), text: t('Ask me anything, or send /help.'), facts };
  await used.database.batch(await say(used, { place, caller }, link.id, [{ card }]));
  return link;
}

// What happens before anything is shown: a link in the address is spent, and the server says who this is.
import type { SignIns } from 'ffai-agent/sdk/client';
import { api, explain, locale, setLanguage, setTimeZone } from 'ffai-agent/sdk/ui';
import { keepPlace, takePlace } from './place.ts';
import { t } from './text.ts';

export interface Arrival {
  signIns?: SignIns;
  problem?: string;
}

/** Why signing in through an identity provider failed. The address holds only a code, so nobody can put words on this page. */
const PROBLEMS = new Map([
  ['not_a_member', t('You are not a member of this organisation. Ask an admin to invite you.')],
  ['suspended', t('Your membership has been suspended. Ask an admin.')],
  ['already_linked', t('That account is linked to someone else. Ask an admin.')],
  ['too_many_groups', t('You are in more groups than your identity provider sends. Tell an admin.')],
  ['sign_in_expired', t('The sign-in took too long, or began in another browser. Start again.')],
  ['too_many_attempts', t('Too many sign-ins from your network have failed. Try again in a few minutes.')],
  ['no_provider', t('That organisation has no identity provider. Check the address.')],
]);

const goTo = (path: string): void => history.replaceState(null, '', `/#${path}`);

/** Resolves with what went wrong, if anything. */
async function followAddress(): Promise<string | undefined> {
  const { link: token, problem, session } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (token || problem || session) goTo(session ? `/s/${session}` : '/');
  if (problem) return PROBLEMS.get(problem) ?? t('Your identity provider could not sign you in. Try again, or tell an admin.');
  if (!token) return undefined;
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const signedIn = api.request<{ next?: string } | undefined>('POST', '/api/sign-in', { token, language: locale, timeZone });
  return signedIn.then((reply) => void (reply?.next && goTo(`/${reply.next}`)), explain);
}

/** Nothing while the page reloads in the member's language. */
export async function arrive(): Promise<Arrival | undefined> {
  const problem = await followAddress();
  try {
    const signIns = await api.request<SignIns>('GET', '/api/sign-in');
    if (signIns.me && setLanguage(signIns.me.member.language)) return undefined;
    if (signIns.me) setTimeZone(signIns.me.member.timeZone);
    if (!signIns.me) keepPlace();
    const place = signIns.me && !problem && takePlace();
    if (place) goTo(place);
    return { signIns, problem };
  } catch (error) {
    return { problem: explain(error) };
  }
}

/** Starts afresh, so that nothing of one member's stays on the page for another. It never settles, so nothing more is read as them. */
export function restart(): Promise<never> {
  goTo('/');
  location.reload();
  return new Promise(() => undefined);
}

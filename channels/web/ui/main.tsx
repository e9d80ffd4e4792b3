import { ApiError } from 'ffai-agent/sdk/client';
import { createRoot } from 'react-dom/client';
import { client, explain } from './api.ts';
import { App } from './App.tsx';
import { SignIn } from './SignIn.tsx';
import './style.css';

const root = createRoot(document.getElementById('root')!);

/** Why signing in through an identity provider failed. The address holds only a code, so nobody can put words on this page. */
const PROBLEMS = new Map([
  ['not_a_member', 'You are not a member of this organisation. Ask an admin to invite you.'],
  ['suspended', 'Your membership has been suspended. Ask an admin.'],
  ['already_linked', 'That account is linked to someone else. Ask an admin.'],
  ['too_many_groups', 'You are in more groups than your identity provider sends. Tell an admin.'],
  ['sign_in_expired', 'The sign-in took too long, or began in another browser. Start again.'],
  ['too_many_attempts', 'Too many sign-ins from your network have failed. Try again in a few minutes.'],
  ['no_provider', 'That organisation has no identity provider. Check the address.'],
]);

/** Spends the one-time link in the address, if there is one, and says what went wrong with it. */
async function spendLink(): Promise<string | undefined> {
  const { link: token, problem } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (!token && !problem) return undefined;
  history.replaceState(null, '', '/');
  if (problem) return PROBLEMS.get(problem) ?? 'Your identity provider could not sign you in. Try again, or tell an admin.';
  const { locale: language, timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return client.request('POST', '/api/sign-in', { token, language, timeZone }).then(() => undefined, explain);
}

async function show(): Promise<void> {
  const problem = await spendLink();
  try {
    const [me, model] = await Promise.all([client.me(), client.request<{ model: string; demo: boolean }>('GET', '/api/model')]);
    root.render(<App key={me.member.id} me={me} {...model} />);
  } catch (error) {
    root.render(<SignIn problem={problem ?? (error instanceof ApiError && error.status === 401 ? undefined : explain(error))} />);
  }
}

addEventListener('hashchange', () => location.hash.startsWith('#link=') && void show());
await show();

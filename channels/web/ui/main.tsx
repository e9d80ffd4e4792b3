import { ApiError } from 'ffai-agent/sdk/client';
import { createRoot } from 'react-dom/client';
import { client, explain } from './api.ts';
import { App } from './App.tsx';
import { SignIn } from './SignIn.tsx';
import './style.css';

const root = createRoot(document.getElementById('root')!);

/** Spends the one-time link in the address, if there is one, and says what went wrong with it. */
async function spendLink(): Promise<string | undefined> {
  const token = new URLSearchParams(location.hash.slice(1)).get('link');
  if (!token) return undefined;
  history.replaceState(null, '', '/');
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

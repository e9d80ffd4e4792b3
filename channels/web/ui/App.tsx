import type { Me, SessionItem } from 'ffai-agent/sdk/client';
import { useCallback, useEffect, useState, type ReactNode } from 'react';
import { client, newId } from './api.ts';
import { Chat } from './Chat.tsx';

const inAddress = (): string | null => new URLSearchParams(location.hash.slice(1)).get('session');
const chosen = (): { id: string; isNew: boolean } => ({ id: inAddress() ?? newId(), isNew: inAddress() === null });

export function App({ me, model, demo }: { me: Me; model: string; demo: boolean }): ReactNode {
  const [sessions, setSessions] = useState<SessionItem[]>([]);
  const [current, setCurrent] = useState(chosen);
  const list = useCallback(
    () =>
      void client.sessions().then(
        ({ items }) => setSessions(items),
        () => undefined,
      ),
    [],
  );

  useEffect(() => {
    const navigate = (): void => setCurrent(chosen());
    list();
    addEventListener('hashchange', navigate);
    return () => removeEventListener('hashchange', navigate);
  }, [list]);

  function started(): void {
    history.replaceState(null, '', `#session=${current.id}`);
    list();
  }

  return (
    <div className="app">
      <nav aria-label="Sessions">
        <h1>FFAI Agent</h1>
        <a className="new" href="#new">
          New session
        </a>
        <ul>
          {sessions.map(({ id, title }) => (
            <li key={id}>
              <a href={`#session=${id}`} aria-current={id === current.id ? 'page' : undefined}>
                {title}
              </a>
            </li>
          ))}
        </ul>
        <footer>
          <span>
            {me.member.name} · {me.org.name}
          </span>
          <button onClick={() => void client.request('POST', '/api/sign-out').finally(() => location.replace('/'))}>
            Sign out
          </button>
        </footer>
      </nav>
      <Chat key={current.id} session={current.id} isNew={current.isNew} model={model} demo={demo} onStarted={started} />
    </div>
  );
}

import { Suspense, lazy, useEffect, useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import { AddressedPage } from '../AddressedPage.tsx';
import { Content, Frame } from '../Frame.tsx';
import { t } from '../text.ts';
import { Conversation } from './Conversation.tsx';
import { Sidebar } from './Sidebar.tsx';
import { newId } from './store.ts';
import './workbench.css';

const Inbox = lazy(() => import('./Inbox.tsx'));

export function Workbench(): ReactNode {
  const [path, navigate] = useLocation();
  const [, kind, id] = path.split('/');
  // A new session keeps its id, and so its place on the page, when its first message gives it an address.
  const [fresh, setFresh] = useState(newId);
  const session = kind === 's' && id ? id : fresh;
  const isPage = kind === 'inbox' || kind === 'app';
  // The member may have gone elsewhere by the time that the message is taken.
  const [started, setStarted] = useState<string>();
  useEffect(() => {
    if (started !== fresh) return;
    if (session === fresh && !isPage) navigate(`/s/${fresh}`, { replace: true });
    setFresh(newId());
  }, [started]);
  return (
    <Frame label={t('Sessions')} side={<Sidebar />}>
      {isPage ? (
        <Content>
          <Suspense>{kind === 'app' ? <AddressedPage area="app" /> : <Inbox only={id} />}</Suspense>
        </Content>
      ) : (
        <Conversation
          key={session}
          id={session}
          isNew={session === fresh}
          folder={kind === 'new' ? id : undefined}
          onStarted={() => session === fresh && setStarted(fresh)}
        />
      )}
    </Frame>
  );
}

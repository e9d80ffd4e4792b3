import { InboxOutlined } from '@ant-design/icons';
import type { Answer, RequestItem, SessionItem } from 'ffai-agent/sdk/client';
import {
  ActionButton,
  Empty,
  Loaded,
  Markdown,
  Page,
  Section,
  api,
  formatTime,
  reloadAll,
  useAction,
  useAll,
  useApi,
  useList,
} from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useTitle } from '../Frame.tsx';
import { t } from '../text.ts';
import { RequestCard } from './RequestCard.tsx';

interface Notification {
  id: string;
  title: string;
  text: string;
  session?: string;
  read: boolean;
  createdAt: string;
}

function Waiting({ request }: { request: RequestItem }): ReactNode {
  const [act, { data: session }] = [useAction(), useApi<SessionItem>(`/api/sessions/${request.sessionId}`)];
  // The turn goes on by itself once it has begun.
  async function begin(events: ReturnType<typeof api.streamAnswer>): Promise<void> {
    await events.next();
    await events.return(undefined);
  }
  // A group's session cannot be opened, so its request is answered by its own id.
  const send = (answer: Answer): Promise<unknown> =>
    session
      ? begin(api.streamAnswer(request.sessionId, request.id, answer))
      : api.request('POST', `/api/requests/${request.id}/answer`, answer);
  return (
    <div className="stack">
      <p className="muted small clipped">
        {formatTime(request.createdAt)} ·{' '}
        {session?.title ? <Link href={`/s/${session.id}`}>{session.title}</Link> : t('Outside a session')}
      </p>
      <RequestCard
        request={request}
        answer={(answer) => void act(() => send(answer), { done: t('Answered') })}
        onConnected={() => void reloadAll()}
      />
    </div>
  );
}

/** An app's link names its request, which then stands alone so that no other is taken for it. */
export default function Inbox({ only }: { only?: string }): ReactNode {
  const [requests, notifications] = [useAll<RequestItem>('/api/requests'), useList<Notification>('/api/notifications')];
  const unread = notifications.data?.filter(({ read }) => !read) ?? [];
  const readAll = (): Promise<unknown> =>
    Promise.all(unread.map(({ id }) => api.request('POST', `/api/notifications/${id}/read`)));
  useTitle(t('Inbox'));
  return (
    <div className="inbox">
      <Page title={t('Inbox')}>
        <Section title={t('Waiting for you')} actions={only && <Link href="/inbox">{t('Show all')}</Link>}>
          <Loaded from={requests}>
            {(items) => {
              const shown = items.filter(({ id }) => !only || id === only);
              if (shown.length > 0) return shown.map((request) => <Waiting key={request.id} request={request} />);
              return only ? (
                <p className="muted">{t('This request is no longer open, or is for another account.')}</p>
              ) : (
                <Empty icon={<InboxOutlined />} title={t('Nothing waits for you')}>
                  {t('Confirmations and questions from all your sessions gather here.')}
                </Empty>
              );
            }}
          </Loaded>
        </Section>
        <Section
          title={t('Notifications')}
          actions={unread.length > 0 && <ActionButton run={readAll}>{t('Mark all as read')}</ActionButton>}
        >
          <Loaded from={notifications}>
            {(items) =>
              items.length > 0 ? (
                items.map(({ id, title, text, session, read, createdAt }) => (
                  <article key={id}>
                    <div className="row">
                      {!read && <span className="dot" role="img" aria-label={t('Unread')} />}
                      <strong className="grow">{session ? <Link href={`/s/${session}`}>{title}</Link> : title}</strong>
                      <span className="muted small">{formatTime(createdAt)}</span>
                    </div>
                    <Markdown text={text} />
                  </article>
                ))
              ) : (
                <p className="muted">{t('There are none.')}</p>
              )
            }
          </Loaded>
          {notifications.more && (
            <ActionButton className="centred" run={notifications.more}>
              {t('Show more')}
            </ActionButton>
          )}
        </Section>
      </Page>
    </div>
  );
}

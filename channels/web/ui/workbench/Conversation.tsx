import { ArrowDownOutlined, LayoutOutlined, LockOutlined } from '@ant-design/icons';
import { Button } from 'antd';
import type { SessionItem } from 'ffai-agent/sdk/client';
import {
  ActionButton,
  Badge,
  Empty,
  Failure,
  IconButton,
  Waiting,
  api,
  hasStatus,
  reloadAll,
  useApi,
  useMe,
} from 'ffai-agent/sdk/ui';
import { useEffect, useMemo, useRef, useState, useSyncExternalStore, type ReactNode } from 'react';
import { Link } from 'wouter';
import { Bar, useTitle } from '../Frame.tsx';
import { Contained } from '../pages.tsx';
import { t } from '../text.ts';
import { Canvas, useCanvas } from './Canvas.tsx';
import { ChildFoot } from './ChildFoot.tsx';
import { Composer, type Sending } from './Composer.tsx';
import { ConversingContext, type Talking } from './conversing.ts';
import { ExchangeView } from './ExchangeView.tsx';
import { useFolders } from './folders.ts';
import { choiceFor } from './Pickers.tsx';
import { RequestCard } from './RequestCard.tsx';
import { SessionMenu } from './SessionMenu.tsx';
import { SessionStore, newId } from './store.ts';
import { Welcome } from './Welcome.tsx';

/** So many exchanges are drawn at first, and so many more each time that the member scrolls to the top. */
const AT_ONCE = 10;
const NEAR_PIXELS = 300;

interface Props {
  id: string;
  isNew: boolean;
  /** Of a new session. */
  folder?: string;
  onStarted(): void;
}

export function Conversation({ id, isNew, folder: startsIn, onStarted }: Props): ReactNode {
  const [store] = useState(() => new SessionStore(id, isNew));
  const view = useSyncExternalStore(store.subscribe, () => store.view);
  const { exchanges, isRunning, isLoading, problem } = view;
  // These change from the list too, with no turn.
  const { data: listed } = useApi<SessionItem>(view.session && `/api/sessions/${id}`);
  const session = view.session && {
    ...view.session,
    ...(listed && { title: listed.title, folder: listed.folder, pinned: listed.pinned, archived: listed.archived }),
  };
  const parent = view.session?.parent;
  // A new session is read only when its first turn has ended, and its canvas is wanted before that.
  const hasCanvas = !parent && (session !== undefined || (isRunning && !isNew));
  const canvas = useCanvas(view);
  const folder = useFolders().find((candidate) => candidate.id === (session?.folder ?? startsIn));
  const [isDemo, { can }] = [useApi<{ demo: boolean }>('/api/model').data?.demo, useMe()];
  const conversing = useMemo(
    (): Talking => ({
      session: id,
      isRunning,
      isChild: parent !== undefined,
      follow: store.follow,
      openCanvas: canvas.open,
      say: (text) => store.send({ text, model: choiceFor(id) }, { text, files: [] }, newId()),
    }),
    [isRunning, parent],
  );
  useTitle(session?.title);

  const scroller = useRef<HTMLDivElement>(null);
  const [[from, setFrom], [isAway, setAway]] = [useState<number>(), useState(false)];
  const first = Math.max(0, Math.min((from ?? Infinity) + view.above, exchanges.length - AT_ONCE));
  useEffect(() => void (isLoading || setFrom(first - view.above)), [isLoading]);
  const hasEarlier = first > 0 || view.hasEarlier;

  async function showEarlier(): Promise<void> {
    if (first < AT_ONCE && view.hasEarlier) await store.loadEarlier();
    setFrom(first - view.above - AT_ONCE);
  }

  function scrolled({ scrollTop, scrollHeight, clientHeight }: HTMLElement): void {
    setAway(-scrollTop > NEAR_PIXELS);
    if (hasEarlier && scrollHeight - clientHeight + scrollTop < NEAR_PIXELS) showEarlier().catch(() => undefined);
  }

  async function send({ files, key, ...message }: Sending): Promise<void> {
    scroller.current?.scrollTo({ top: 0 });
    const said = { text: message.text, files: files.map(({ type: mediaType, ...file }) => ({ ...file, mediaType })) };
    await store.send(
      { ...message, files: files.length > 0 ? files.map((file) => file.id) : undefined, folder: session ? undefined : startsIn },
      said,
      key,
    );
    onStarted();
    void reloadAll();
  }

  const isEmpty = exchanges.length === 0 && !isLoading && !problem;
  if (hasStatus(problem, 404) && exchanges.length === 0)
    return (
      <main className="content">
        <Bar />
        <Empty title={t('This session does not exist')}>
          <Link href="/">{t('New session')}</Link>
        </Empty>
      </main>
    );

  return (
    <ConversingContext value={conversing}>
      <main className={isEmpty ? 'content conversation is-empty' : 'content conversation'} tabIndex={-1}>
        <Bar>
          <h1 className="clipped">{session?.title ?? t('New session')}</h1>
          {session && (parent ? <Badge>{t('Sub-agent')}</Badge> : <SessionMenu session={session} />)}
          {folder && (
            <Badge tone={folder.allow ? 'warn' : 'plain'}>
              {folder.allow && <LockOutlined aria-hidden />} {folder.name}
            </Badge>
          )}
          <span className="grow" />
          {hasCanvas && (
            <IconButton
              label={t('Canvas')}
              icon={<LayoutOutlined rotate={180} />}
              aria-expanded={canvas.isOpen}
              onClick={canvas.toggle}
            />
          )}
        </Bar>
        <div className="transcript" ref={scroller} tabIndex={0} onScroll={({ currentTarget }) => scrolled(currentTarget)}>
          <div className="column" role="log" aria-label={t('Conversation')} aria-busy={isRunning || isLoading}>
            {isLoading && <Waiting />}
            {isEmpty && <Welcome isDemo={isDemo} send={(text) => send({ text, files: [], key: newId() })} />}
            {hasEarlier && (
              <ActionButton type="text" className="centred" run={showEarlier}>
                {t('Show earlier messages')}
              </ActionButton>
            )}
            {exchanges.slice(first).map((exchange, index) => {
              const isLast = first + index === exchanges.length - 1;
              return (
                <Contained key={first + index - view.above}>
                  <ExchangeView
                    exchange={exchange}
                    isLast={isLast}
                    isRunning={isLast && isRunning}
                    asks={isLast ? session?.request?.toolUseId : undefined}
                  />
                </Contained>
              );
            })}
            {session?.request && !parent && (
              <RequestCard
                key={session.request.id}
                request={session.request}
                answer={(answer) => {
                  // The card goes, and would take the keyboard's place on the page with it.
                  scroller.current!.focus({ preventScroll: true });
                  store.follow(api.streamAnswer(id, session.request!.id, answer));
                }}
                onConnected={() => store.follow()}
              />
            )}
            {problem !== undefined && <Failure error={problem} retry={() => store.load()} />}
          </div>
        </div>
        <div className="column foot">
          {isAway && (
            <Button
              className="to-end"
              shape="circle"
              aria-label={t('Go to the latest message')}
              icon={<ArrowDownOutlined />}
              onClick={() => scroller.current!.scrollTo({ top: 0 })}
            />
          )}
          {parent && <ChildFoot parent={parent} />}
          {!isLoading && !parent && (
            <Composer id={id} isNew={isNew} session={session} folder={folder?.id} isRunning={isRunning} send={send} />
          )}
          {isDemo && (
            <p className="muted small demo">
              {t('Demo: scripted replies, real tools.')}{' '}
              {can('models.manage') && <Link href="/setup/model">{t('Connect a model')}</Link>}
            </p>
          )}
        </div>
      </main>
      {hasCanvas && <Canvas {...canvas} revision={view.revision} />}
    </ConversingContext>
  );
}

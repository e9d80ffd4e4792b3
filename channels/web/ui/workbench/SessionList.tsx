import { ContainerOutlined, EllipsisOutlined, FolderAddOutlined, FolderOutlined, LockOutlined } from '@ant-design/icons';
import { Button, Dropdown } from 'antd';
import type { SessionItem } from 'ffai-agent/sdk/client';
import { ActionButton, IconButton, Loaded, api, useAction, useList } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import { NavLink } from '../Frame.tsx';
import { t } from '../text.ts';
import { useFolders, type FolderItem } from './folders.ts';
import { useNaming } from './naming.tsx';
import { SessionMenu } from './SessionMenu.tsx';

const DAY_MS = 86_400_000;

function groupOf({ pinned, updatedAt }: SessionItem): string {
  const days = (new Date().setHours(24, 0, 0, 0) - Date.parse(updatedAt)) / DAY_MS;
  return pinned ? t('Pinned') : days <= 1 ? t('Today') : days <= 2 ? t('Yesterday') : days <= 8 ? t('Last 7 days') : t('Earlier');
}

function Sessions({
  query,
  waiting,
  isGrouped,
  empty,
}: {
  query: string;
  waiting: string[];
  isGrouped?: boolean;
  empty: string;
}): ReactNode {
  const list = useList<SessionItem>(`/api/sessions?${query}`, 40);
  const rows = (sessions: SessionItem[]): ReactNode =>
    sessions.map((session, index) => (
      <div key={session.id}>
        {isGrouped && groupOf(session) !== (sessions[index - 1] && groupOf(sessions[index - 1]!)) && <h2>{groupOf(session)}</h2>}
        <div className="listed">
          <NavLink to={`/s/${session.id}`}>
            <span className="clipped">{session.title}</span>
            {waiting.includes(session.id) && <span className="dot" role="img" aria-label={t('Waits for you')} />}
          </NavLink>
          <SessionMenu session={session} />
        </div>
      </div>
    ));
  return (
    <>
      <Loaded from={list}>
        {(sessions) => (sessions.length > 0 ? rows(sessions) : <p className="muted small none">{empty}</p>)}
      </Loaded>
      {list.more && (
        <ActionButton type="text" block run={list.more}>
          {t('Show more')}
        </ActionButton>
      )}
    </>
  );
}

/** Its sessions are read when it is opened. */
function Fold({
  title,
  icon,
  menu,
  children,
}: {
  title: string;
  icon: ReactNode;
  menu?: ReactNode;
  children: ReactNode;
}): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <div>
      <div className="listed">
        <button className="nav-link" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {icon}
          <span className="clipped">{title}</span>
        </button>
        {menu}
      </div>
      {isOpen && <div className="folded">{children}</div>}
    </div>
  );
}

function FolderMenu({ folder: { id, name, ofOrg, model, allow } }: { folder: FolderItem }): ReactNode {
  const [[, navigate], act, [dialog, askName]] = [useLocation(), useAction(), useNaming()];
  const rename = (): void =>
    askName(t('Rename the folder'), name, (to) => api.request('PUT', `/api/folders/${id}`, { name: to, model, allow }));
  const question = {
    confirm: t('Delete the folder “{{name}}”?', { name }),
    consequence: t('Its sessions are kept.'),
    verb: t('Delete'),
    danger: true,
  };
  const own = [
    { key: 'rename', label: t('Rename'), onClick: rename },
    {
      key: 'delete',
      label: t('Delete'),
      danger: true,
      onClick: () => void act(() => api.request('DELETE', `/api/folders/${id}`), question),
    },
  ];
  return (
    <>
      <Dropdown
        trigger={['click']}
        autoFocus
        destroyOnHidden
        menu={{
          items: [{ key: 'new', label: t('New session here'), onClick: () => navigate(`/new/${id}`) }, ...(ofOrg ? [] : own)],
        }}
      >
        <Button type="text" size="small" aria-label={t('Options for {{name}}', { name })} icon={<EllipsisOutlined />} />
      </Dropdown>
      {dialog}
    </>
  );
}

export function SessionList({ waiting }: { waiting: string[] }): ReactNode {
  const [folders, [dialog, askName]] = [useFolders(), useNaming()];
  const create = (): void => askName(t('New folder'), '', (name) => api.request('POST', '/api/folders', { name }));
  return (
    <>
      <div className="list-head">
        <h2>{t('Folders')}</h2>
        <IconButton size="small" label={t('New folder')} icon={<FolderAddOutlined />} onClick={create} />
      </div>
      {folders.map((folder) => (
        <Fold
          key={folder.id}
          title={folder.name}
          icon={folder.allow ? <LockOutlined aria-label={t('Limited')} /> : <FolderOutlined aria-hidden />}
          menu={<FolderMenu folder={folder} />}
        >
          <Sessions query={`archived=false&folder=${folder.id}`} waiting={waiting} empty={t('Nothing here yet.')} />
        </Fold>
      ))}
      <Fold title={t('Archive')} icon={<ContainerOutlined aria-hidden />}>
        <Sessions query="archived=true" waiting={waiting} empty={t('Nothing here yet.')} />
      </Fold>
      <Sessions query="archived=false" waiting={waiting} isGrouped empty={t('Your sessions will be listed here.')} />
      {dialog}
    </>
  );
}

import { AppstoreOutlined, EditOutlined, InboxOutlined, SearchOutlined } from '@ant-design/icons';
import { Input } from 'antd';
import type { RequestItem } from 'ffai-agent/sdk/client';
import { Badge, useAll, useApi } from 'ffai-agent/sdk/ui';
import { useEffect, useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { Account } from '../Account.tsx';
import { Brand, NavLink } from '../Frame.tsx';
import { usePages } from '../pages.tsx';
import { t } from '../text.ts';
import { Found } from './Found.tsx';
import { SessionList } from './SessionList.tsx';

const INBOX = { refreshInterval: 20_000 };
const TYPING_MS = 200;

export function Sidebar(): ReactNode {
  const [[typed, setTyped], [wanted, setWanted]] = [useState(''), useState('')];
  useEffect(() => {
    const timer = setTimeout(setWanted, TYPING_MS, typed.trim());
    return () => clearTimeout(timer);
  }, [typed]);
  const { data: requests = [] } = useAll<RequestItem>('/api/requests', INBOX);
  const unread =
    useApi<{ items: { read: boolean }[] }>('/api/notifications', INBOX).data?.items.filter(({ read }) => !read) ?? [];
  const waiting = requests.length + unread.length;

  return (
    <>
      <Brand />
      <div>
        <Link href="/" className="nav-link">
          <EditOutlined aria-hidden />
          {t('New session')}
        </Link>
        <NavLink to="/inbox" icon={<InboxOutlined />}>
          <span className="grow">{t('Inbox')}</span>
          {waiting > 0 && <Badge tone="accent">{waiting}</Badge>}
        </NavLink>
        {usePages('app').data?.map(({ name, title }) => (
          <NavLink key={name} to={`/app/${name}`} icon={<AppstoreOutlined />}>
            {title}
          </NavLink>
        ))}
      </div>
      <Input
        className="session-search"
        variant="filled"
        allowClear
        maxLength={100}
        prefix={<SearchOutlined aria-hidden />}
        aria-label={t('Search sessions')}
        placeholder={t('Search sessions')}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
      <div className="side-list">
        {wanted ? <Found wanted={wanted} /> : <SessionList waiting={requests.map(({ sessionId }) => sessionId)} />}
      </div>
      <Account />
    </>
  );
}

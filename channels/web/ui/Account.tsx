import {
  CheckOutlined,
  ControlOutlined,
  CloudServerOutlined,
  LogoutOutlined,
  SettingOutlined,
  SwapOutlined,
} from '@ant-design/icons';
import { Dropdown, type MenuProps } from 'antd';
import type { SignIns } from 'ffai-agent/sdk/client';
import { useAction, useApi, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { signOut, switchTo } from './accounts.ts';
import { usePages } from './pages.tsx';
import { t } from './text.ts';

export function Account(): ReactNode {
  const [{ member, org }, [, navigate], act] = [useMe(), useLocation(), useAction()];
  const { data: signIns } = useApi<SignIns>('/api/sign-in');
  const isAdmin = !!usePages('admin').data?.length;

  const others = (signIns?.others ?? []).map((other) => ({
    key: other.id,
    icon: <SwapOutlined aria-hidden />,
    label: other.name,
    onClick: () => void act(() => switchTo(other)),
  }));
  const items: MenuProps['items'] = [
    others.length > 0
      ? {
          type: 'group',
          label: t('Organisations'),
          children: [{ key: org.id, icon: <CheckOutlined aria-hidden />, label: org.name }, ...others],
        }
      : null,
    others.length > 0 ? { type: 'divider' } : null,
    { key: 'settings', icon: <SettingOutlined aria-hidden />, label: t('Settings'), onClick: () => navigate('/settings') },
    isAdmin
      ? { key: 'admin', icon: <ControlOutlined aria-hidden />, label: t('Admin console'), onClick: () => navigate('/admin') }
      : null,
    signIns?.operator
      ? { key: 'operator', icon: <CloudServerOutlined aria-hidden />, label: t('Operator'), onClick: () => navigate('/operator') }
      : null,
    { type: 'divider' },
    { key: 'out', icon: <LogoutOutlined aria-hidden />, label: t('Sign out'), onClick: () => void act(signOut) },
  ];

  return (
    <Dropdown menu={{ items }} trigger={['click']} placement="topLeft" autoFocus destroyOnHidden>
      <button className="account" aria-haspopup="menu">
        <span className="unseen">{t('Account')}</span>
        <span className="avatar" aria-hidden>
          {[...member.name][0]?.toUpperCase()}
        </span>
        <span className="grow">
          <strong className="clipped">{member.name}</strong>
          <span className="clipped muted small">{org.name}</span>
        </span>
      </button>
    </Dropdown>
  );
}

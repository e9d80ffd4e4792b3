import { EllipsisOutlined } from '@ant-design/icons';
import { Button, Dropdown, type MenuProps } from 'antd';
import type { SessionItem } from 'ffai-agent/sdk/client';
import { api, useAction } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { t } from '../text.ts';
import { useFolders } from './folders.ts';
import { useNaming } from './naming.tsx';

export function SessionMenu({ session: { id, title, pinned, archived, folder } }: { session: SessionItem }): ReactNode {
  const [[address, navigate], act, folders, [dialog, askName]] = [useLocation(), useAction(), useFolders(), useNaming()];
  const path = `/api/sessions/${id}`;
  const change = (fields: object): Promise<unknown> => api.request('PATCH', path, fields);

  function move(to: (typeof folders)[number] | undefined): void {
    const question =
      to?.ofOrg && to.allow
        ? {
            confirm: t('Move to “{{name}}”?', { name: to.name }),
            consequence: t('This folder limits which models see a session, and a session cannot leave it again.'),
          }
        : {};
    void act(() => api.request('PUT', `${path}/folder`, { folder: to?.id ?? null }), question);
  }

  function remove(): void {
    const question = {
      confirm: t('Delete “{{title}}”?', { title }),
      consequence: t('Its messages and files are erased for good. What the agent did stays on the record.'),
      verb: t('Delete'),
      danger: true,
    };
    void act(() => (address === `/s/${id}` && navigate('/'), api.request('DELETE', path)), question);
  }

  const places = [...folders.filter((other) => other.id !== folder), ...(folder ? [undefined] : [])];
  const items: MenuProps['items'] = [
    {
      key: 'rename',
      label: t('Rename'),
      onClick: () => askName(t('Rename the session'), title, (name) => change({ title: name })),
    },
    { key: 'pin', label: pinned ? t('Unpin') : t('Pin'), onClick: () => void act(() => change({ pinned: !pinned })) },
    places.length > 0
      ? {
          key: 'move',
          label: t('Move to'),
          children: places.map((to) => ({ key: to?.id ?? 'none', label: to?.name ?? t('No folder'), onClick: () => move(to) })),
        }
      : null,
    { key: 'md', label: t('Export as Markdown'), onClick: () => location.assign(`${path}/export?format=md`) },
    { key: 'json', label: t('Export as JSON'), onClick: () => location.assign(`${path}/export?format=json`) },
    {
      key: 'archive',
      label: archived ? t('Take out of the archive') : t('Move to the archive'),
      onClick: () => void act(() => change({ archived: !archived })),
    },
    { type: 'divider' },
    { key: 'delete', label: t('Delete'), danger: true, onClick: remove },
  ];
  return (
    <>
      <Dropdown trigger={['click']} autoFocus destroyOnHidden menu={{ items }}>
        <Button type="text" size="small" aria-label={t('Options for {{name}}', { name: title })} icon={<EllipsisOutlined />} />
      </Dropdown>
      {dialog}
    </>
  );
}

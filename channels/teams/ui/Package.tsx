import { DownloadOutlined } from '@ant-design/icons';
import { Button, Input } from 'antd';
import { useMe } from 'ffai-agent/sdk/ui';
import { useId, useState, type ReactNode } from 'react';
import { t } from './text.ts';

export function Package({ isReady }: { isReady: boolean }): ReactNode {
  const [{ base }, id, [name, setName]] = [useMe(), useId(), useState('FFAI Agent')];
  const href = isReady && name.trim() ? `${base}/teams/package?${new URLSearchParams({ name })}` : undefined;
  return (
    <div className="row">
      <label htmlFor={id}>{t('Name in Teams')}</label>
      <Input id={id} value={name} maxLength={30} style={{ width: 220 }} onChange={({ target }) => setName(target.value)} />
      <Button type="primary" icon={<DownloadOutlined aria-hidden />} href={href} disabled={!href}>
        {t('Download the app package')}
      </Button>
      {!isReady && <span className="muted small">{t('It needs step 1.')}</span>}
    </div>
  );
}

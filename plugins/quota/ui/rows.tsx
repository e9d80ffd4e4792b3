// What the chart and the tables share.
import { DownloadOutlined } from '@ant-design/icons';
import { Button } from 'antd';
import type { Usage } from 'ffai-agent/sdk';
import { Empty } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from './text.ts';

export type Row = Usage &
  Record<'day' | 'member' | 'name' | 'email' | 'model' | 'tool', string> &
  Record<'calls' | 'failures' | 'costUsd', number>;

export const NOTHING = <Empty title={t('No usage on these days')} />;

export const Csv = ({ path }: { path: string }): ReactNode => (
  <Button href={`${path}&format=csv`} download icon={<DownloadOutlined aria-hidden />}>
    CSV
  </Button>
);

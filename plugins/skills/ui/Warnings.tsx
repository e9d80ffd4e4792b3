import { Alert } from 'antd';
import type { ReactNode } from 'react';

export const Warnings = ({ title, lines = [] }: { title: string; lines?: string[] }): ReactNode =>
  lines.length > 0 && (
    <Alert type="warning" showIcon title={title} description={<div className="plain-text">{lines.join('\n')}</div>} />
  );

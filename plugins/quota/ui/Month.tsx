import { Progress } from 'antd';
import { Loaded, formatNumber, formatUsd, useApi } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { Limits } from '../entities.ts';
import { SOFT_LIMIT } from '../meters.ts';
import { t } from './text.ts';

export type Quota = Limits & { used: { tokens: number; usd: number } };

interface Props {
  label: string;
  used: number;
  limit?: number | null;
  format(value: number): string;
}

function Meter({ label, used, limit, format }: Props): ReactNode {
  const share = limit ? used / limit : 1;
  const percent = Math.floor(100 * share);
  return (
    <div className="figure">
      <span className="muted">{label}</span>
      <strong>{format(used)}</strong>
      {typeof limit === 'number' ? (
        <>
          <Progress
            aria-label={label}
            percent={percent}
            showInfo={false}
            strokeColor={`var(--${share >= 1 ? 'bad' : share >= SOFT_LIMIT ? 'warn' : 'accent'})`}
          />
          <span className="muted small">{t('{{percent}}% of {{limit}}', { percent, limit: format(limit) })}</span>
        </>
      ) : (
        <span className="muted small">{t('No limit')}</span>
      )}
    </div>
  );
}

/** This month's figures against the quota. */
export const Month = ({ path }: { path: string }): ReactNode => (
  <Loaded from={useApi<Quota>(path)}>
    {({ used, monthlyUsd, monthlyTokens }) => (
      <div className="figures">
        <Meter label={t('Cost this month')} used={used.usd} limit={monthlyUsd} format={formatUsd} />
        <Meter label={t('Tokens this month')} used={used.tokens} limit={monthlyTokens} format={formatNumber} />
      </div>
    )}
  </Loaded>
);

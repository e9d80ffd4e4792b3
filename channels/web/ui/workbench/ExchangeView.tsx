import { BulbOutlined } from '@ant-design/icons';
import { Markdown } from 'ffai-agent/sdk/ui';
import { memo, type ReactNode } from 'react';
import { t } from '../text.ts';
import { Ending } from './Ending.tsx';
import type { Entry, Exchange } from './exchanges.ts';
import { Folded } from './Folded.tsx';
import { SaidView } from './SaidView.tsx';
import { ToolCall } from './ToolCall.tsx';

interface Props {
  exchange: Exchange;
  isLast: boolean;
  isRunning: boolean;
  /** The call that waits for the member. */
  asks?: string;
}

const EntryView = memo(
  ({
    entry,
    isGrowing,
    isRunning,
    asks,
  }: { entry: Entry; isGrowing: boolean } & Pick<Props, 'isRunning' | 'asks'>): ReactNode => {
    switch (entry.kind) {
      case 'assistant_text':
        return <Markdown text={entry.text} isGrowing={isGrowing} />;
      case 'thinking':
        return (
          <Folded
            className="thinking"
            icon={<BulbOutlined />}
            summary={<span className={isGrowing ? 'pulses' : undefined}>{isGrowing ? t('Thinking…') : t('Thinking')}</span>}
          >
            <Markdown text={entry.text} isGrowing={isGrowing} />
          </Folded>
        );
      case 'call':
        return <ToolCall call={entry} isRunning={isRunning} asks={asks} />;
      case 'failover':
        return <p className="divider">{t('{{from}} failed, so {{to}} answers', entry)}</p>;
      default:
        return (
          <p className="divider">
            {entry.kind === 'reset' ? t('The model starts afresh from here') : t('Earlier messages were shortened for the model')}
          </p>
        );
    }
  },
);

export const ExchangeView = memo(({ exchange, isLast, isRunning, asks }: Props): ReactNode => {
  const { said, entries } = exchange;
  const last = entries.at(-1);
  return (
    <article className={isLast ? 'exchange is-last' : 'exchange'}>
      {said && <SaidView said={said} />}
      <div className="reply">
        <span className="unseen">{t('The agent:')}</span>
        {entries.map((entry, index) => (
          <EntryView key={index} entry={entry} isGrowing={isRunning && entry === last} isRunning={isRunning} asks={asks} />
        ))}
        {isRunning && last?.kind !== 'thinking' && <span className="working" role="img" aria-label={t('Working')} />}
      </div>
      {!isRunning && !asks && <Ending exchange={exchange} isLast={isLast} />}
    </article>
  );
});

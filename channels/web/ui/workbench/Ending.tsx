// What stands under a reply: how it ended, what it cost, and what can be done with it.
import { DislikeFilled, DislikeOutlined, LikeFilled, LikeOutlined, ReloadOutlined } from '@ant-design/icons';
import { Alert } from 'antd';
import {
  ActionButton,
  CopyButton,
  IconButton,
  api,
  explain,
  formatNumber,
  formatUsd,
  useAction,
  useApi,
} from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from '../text.ts';
import { useBranching } from './branching.ts';
import { useConversing } from './conversing.ts';
import type { Exchange } from './exchanges.ts';

/** The same conversation would meet these again. */
const LASTING = [
  'quota_exceeded',
  'model_context_overflow',
  'model_content_filter',
  'model_bad_request',
  'file_not_readable',
  'command_failed',
  'not_a_member',
];

function Thumbs({ seq }: { seq: number }): ReactNode {
  const [path, act] = [`/api/sessions/${useConversing().session}/ratings`, useAction()];
  const rating = useApi<{ ratings: Record<number, string> }>(path, { revalidateIfStale: false }).data?.ratings[seq];
  const thumb = (value: string, label: string, on: ReactNode, off: ReactNode): ReactNode => (
    <IconButton
      size="small"
      label={label}
      icon={rating === value ? on : off}
      aria-pressed={rating === value}
      onClick={() => void act(() => api.request('PUT', path, { seq, rating: rating === value ? null : value }))}
    />
  );
  return (
    <>
      {thumb('up', t('Good reply'), <LikeFilled />, <LikeOutlined />)}
      {thumb('down', t('Poor reply'), <DislikeFilled />, <DislikeOutlined />)}
    </>
  );
}

export function Ending({
  exchange: { said, entries, endings, reply },
  isLast,
}: {
  exchange: Exchange;
  isLast: boolean;
}): ReactNode {
  const [branch, act, { say, isChild }] = [useBranching(), useAction(), useConversing()];
  const ending = endings.at(-1);
  // A child that waits is stopped by a message which no model may answer.
  const { subtype, error } =
    isChild && ending?.subtype === 'max_iterations' && !reply ? { subtype: 'cancelled', error: undefined } : (ending ?? {});
  const text = entries.flatMap((entry) => (entry.kind === 'assistant_text' ? entry.text : [])).join('\n\n');
  const tokens = endings.flatMap(({ usage }) => Object.values(usage) as number[]).reduce((sum, count) => sum + count, 0);
  const cost = endings.reduce((sum, { costUsd }) => sum + costUsd, 0);
  // After a call, "try again" could be taken for a wish to make it again.
  const hasBegun = text !== '' || entries.some(({ kind }) => kind === 'call');
  const [label, words] = hasBegun ? [t('Go on'), t('Go on.')] : [t('Try again'), t('Try again.')];
  const retry = isLast && !isChild && error && !LASTING.includes(error.code) && (
    <ActionButton size="small" run={() => say(words)}>
      {label}
    </ActionButton>
  );
  return (
    <>
      {subtype === 'cancelled' && <p className="muted">{t('Stopped.')}</p>}
      {error && subtype !== 'refusal' && (
        <Alert type="error" showIcon role={isLast ? 'alert' : 'note'} title={explain(error)} action={retry} />
      )}
      <div className="tools">
        {text && <CopyButton text={text} label={t('Copy the reply')} />}
        {reply && !isChild && <Thumbs seq={reply.seq} />}
        {said?.seq && !isChild && (
          <IconButton
            size="small"
            label={t('Regenerate in a new session')}
            icon={<ReloadOutlined />}
            onClick={() => void act(() => branch(said))}
          />
        )}
        {reply && tokens > 0 && (
          <span className="muted small">
            {[reply.model, t('{{tokens}} tokens', { tokens: formatNumber(tokens) }), formatUsd(cost)].join(' · ')}
          </span>
        )}
      </div>
    </>
  );
}

import { InfoCircleOutlined, RobotOutlined, ToolOutlined } from '@ant-design/icons';
import { Badge, Code, Json, formatDuration, formatNumber, formatUsd } from 'ffai-agent/sdk/ui';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { t } from './text.ts';
import type { Step, Turn } from './turns.ts';
import { TYPES, Verdict } from './words.tsx';

const ICONS = { model: RobotOutlined, tool: ToolOutlined, other: InfoCircleOutlined };

export function StepRow({ step, turn, isFound }: { step: Step; turn: Turn; isFound: boolean }): ReactNode {
  const { kind, name, from, ms, costUsd, tokens, fault, events } = step;
  const [[isOpen, setOpen], row] = [useState(false), useRef<HTMLLIElement>(null)];
  useEffect(() => void (isFound && row.current?.scrollIntoView({ block: 'center' })), [isFound]);
  const share = (part: number): string => `${(100 * Math.max(0, part)) / Math.max(1, turn.to - turn.from)}%`;
  const [Icon, detail] = [ICONS[kind], events.find((event) => event.detail)?.detail];
  const figures = [
    ms !== undefined && formatDuration(ms),
    tokens && t('{{tokens}} tokens', { tokens: formatNumber(tokens) }),
    costUsd !== undefined && formatUsd(costUsd),
  ];
  return (
    <li ref={row} className={`audit-step ${kind}`} aria-current={isFound || undefined}>
      <button aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <span className="row">
          <Icon aria-hidden />
          <span className={kind === 'other' ? 'muted' : 'mono'}>{kind === 'other' ? (TYPES[name] ?? name) : name}</span>
          <Verdict {...events.findLast(({ payload }) => payload.verdict)?.payload} />
          {events.some(({ payload }) => payload.duplicate) && <Badge>{t('Not run again')}</Badge>}
          {fault && <span className="mono fault">{fault}</span>}
          <span className="muted small figures-of">{figures.filter(Boolean).join(' · ')}</span>
        </span>
        {ms !== undefined && (
          <span className="track" aria-hidden>
            <span style={{ flexBasis: share(from - turn.from) }} />
            <span className={fault && 'failed'} style={{ width: share(ms) }} />
          </span>
        )}
      </button>
      {detail && <Code text={detail} language="json" title={t('Arguments')} />}
      {isOpen && events.map(({ seq, type, payload }) => <Json key={seq} title={`#${seq} ${type}`} value={payload} />)}
    </li>
  );
}

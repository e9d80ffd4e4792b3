import { SafetyCertificateOutlined } from '@ant-design/icons';
import { Alert, Button } from 'antd';
import type { AuditItem, Verification } from 'ffai-agent/sdk/client';
import { ActionButton, Badge, Loaded, api, formatDuration, formatNumber, formatTime, formatUsd } from 'ffai-agent/sdk/ui';
import { useMemo, useState, type ReactNode } from 'react';
import { useChain } from './chain.ts';
import { StepRow } from './StepRow.tsx';
import { t } from './text.ts';
import { turnsOf, type Step, type Turn } from './turns.ts';
import { ENDINGS } from './words.tsx';

const TURNS_AT_ONCE = 20;

const holds = ({ events }: Step, seq?: number): boolean => events.some((event) => event.seq === seq);

function TurnView({ turn, number, found }: { turn: Turn; number: number; found?: number }): ReactNode {
  const { from, to, hasStarted, ending, costUsd, steps } = turn;
  const [label, tone] = ending ? (ENDINGS[ending] ?? [ending, 'bad' as const]) : [t('Running'), 'accent' as const];
  return (
    <li className="audit-turn">
      <div className="row">
        {hasStarted && <strong>{t('Turn {{number}}', { number })}</strong>}
        {hasStarted && <Badge tone={tone}>{label}</Badge>}
        <span className="muted small figures-of">
          {[formatTime(from), ...(ending ? [formatDuration(to - from), formatUsd(costUsd)] : [])].join(' · ')}
        </span>
      </div>
      <ol>
        {steps.map((step) => (
          <StepRow key={step.events[0]!.seq} step={step} turn={turn} isFound={holds(step, found)} />
        ))}
      </ol>
    </li>
  );
}

/** The latest first, and at least as far back as the event that was found. */
function Turns({ events, found }: { events: AuditItem[]; found?: number }): ReactNode {
  const [turns, [count, setCount]] = [useMemo(() => turnsOf(events), [events]), useState(TURNS_AT_ONCE)];
  const foundAt = Date.parse(events.find(({ seq }) => seq === found)?.at ?? '');
  const shown = Math.max(count, turns.filter(({ to }) => to >= foundAt).length);
  const numbered = turns.map((turn, index) => <TurnView key={index} turn={turn} number={index + 1} found={found} />);
  return (
    <>
      <ol className="audit-turns">{numbered.slice(-shown).reverse()}</ol>
      {shown < turns.length && (
        <Button className="centred" onClick={() => setCount(shown + TURNS_AT_ONCE)}>
          {t('Show more')}
        </Button>
      )}
    </>
  );
}

const Verified = ({ events, brokenAt }: Verification): ReactNode =>
  brokenAt ? (
    <Alert type="error" showIcon title={t('The chain is broken at event {{seq}}.', brokenAt)} description={brokenAt.reason} />
  ) : (
    <Alert
      type="success"
      showIcon
      title={t('The chain is intact. Events checked: {{events}}.', { events: formatNumber(events) })}
    />
  );

/** `path` lists the session's events, and verifies them under /verify. */
export function Timeline({
  path,
  revision,
  found,
  children,
}: {
  path: string;
  revision?: number;
  found?: number;
  children?: ReactNode;
}): ReactNode {
  const [chain, [verification, setVerification]] = [useChain(path, revision), useState<Verification>()];
  const verify = async (): Promise<void> => {
    setVerification(undefined);
    setVerification(await api.request<Verification>('GET', `${path}/verify`));
  };
  return (
    <Loaded from={chain}>
      {(events) => (
        <div className="stack">
          <div className="row">
            <ActionButton icon={<SafetyCertificateOutlined aria-hidden />} run={verify}>
              {t('Verify the chain')}
            </ActionButton>
            {children}
          </div>
          {verification && <Verified {...verification} />}
          <Turns events={events} found={found} />
        </div>
      )}
    </Loaded>
  );
}

import { memo, type ReactNode } from 'react';
import type { Entry } from './entries.ts';

export const Json = ({ value }: { value: unknown }): ReactNode => <pre>{JSON.stringify(value, null, 2)}</pre>;

function statusOf({ result, progress }: Extract<Entry, { kind: 'tool' }>, isRunning: boolean): string {
  if (!result) return isRunning ? (progress ?? 'running') : 'waiting for you';
  return result.isError ? String((result.output as { code: string }).code).replaceAll('_', ' ') : 'done';
}

export const EntryView = memo(function EntryView({ entry, isRunning }: { entry: Entry; isRunning: boolean }): ReactNode {
  if (entry.kind === 'thinking') {
    return (
      <details className="thinking">
        <summary>Thinking</summary>
        <p>{entry.text}</p>
      </details>
    );
  }
  if (entry.kind !== 'tool') return <p className={entry.kind}>{entry.text}</p>;
  return (
    <details className="tool">
      <summary>
        <code>{entry.name}</code>{' '}
        <span className={entry.result ? (entry.result.isError ? 'bad' : 'good') : undefined}>{statusOf(entry, isRunning)}</span>
      </summary>
      <h3>Arguments</h3>
      <Json value={entry.input} />
      {entry.result && <h3>Result</h3>}
      {entry.result && <Json value={entry.result.output} />}
    </details>
  );
});

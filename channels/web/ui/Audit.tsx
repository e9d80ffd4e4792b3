import type { AuditItem, Verification } from 'ffai-agent/sdk/client';
import { useEffect, useState, type ReactNode } from 'react';
import { client, explain } from './api.ts';
import { Json } from './EntryView.tsx';

const gist = ({ tool, model, verdict, status, decision, subtype, to }: AuditItem['payload']): string =>
  [tool, model === 'demo/demo' ? 'demo' : model, verdict, status, decision, subtype, to].filter(Boolean).join(' · ');

export function Audit({ session, isRunning, onClose }: { session: string; isRunning: boolean; onClose: () => void }): ReactNode {
  const [events, setEvents] = useState<AuditItem[]>([]);
  const [outcome, setOutcome] = useState<Verification | string>();
  const fail = (error: unknown): void => setOutcome(explain(error));

  useEffect(() => {
    setOutcome(undefined);
    client.audit(session).then(setEvents, fail);
  }, [session, isRunning]);

  const brokenAt = typeof outcome === 'object' ? outcome.brokenAt : undefined;
  return (
    <aside className="audit" aria-label="Audit chain">
      <header>
        <button className="primary" onClick={() => void client.verify(session).then(setOutcome, fail)}>
          Verify the chain
        </button>
        <button onClick={onClose}>Close</button>
      </header>
      <p role="status" className={typeof outcome === 'object' && outcome.valid ? 'good' : 'bad'}>
        {typeof outcome !== 'object'
          ? outcome
          : brokenAt
            ? `Broken at event ${brokenAt.seq}. ${brokenAt.reason}`
            : `Valid: all ${outcome.events} events and their messages are as they were sealed.`}
      </p>
      <ol>
        {events.map((event) => (
          <li key={event.seq} value={event.seq} className={event.seq === brokenAt?.seq ? 'bad' : undefined}>
            <details>
              <summary>
                <code>{event.type}</code> <span>{gist(event.payload)}</span>
              </summary>
              <Json value={event} />
            </details>
          </li>
        ))}
      </ol>
    </aside>
  );
}

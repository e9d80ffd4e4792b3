import { useState, type ReactNode } from 'react';
import { Audit } from './Audit.tsx';
import { Composer } from './Composer.tsx';
import { EntryView } from './EntryView.tsx';
import { RequestCard } from './RequestCard.tsx';
import { useSession } from './useSession.ts';

const EXAMPLES = ['Save a note: call the supplier on Monday', 'Show my notes', 'Plan my day', 'Ask me a question'];

interface Props {
  session: string;
  isNew: boolean;
  model: string;
  demo: boolean;
  onStarted: () => void;
}

export function Chat({ session: id, isNew, model, demo, onStarted }: Props): ReactNode {
  const session = useSession(id, isNew, onStarted);
  const { entries, request, result, problem, isRunning } = session;
  const [showsAudit, setShowsAudit] = useState(false);
  const tokens = result && result.usage.input + result.usage.output + result.usage.cacheRead + result.usage.cacheWrite;

  return (
    <>
      <main className="chat">
        <header>
          <span className={demo ? 'model demo' : 'model'}>
            {demo ? 'Demo: scripted replies, real tools. No model is configured.' : model}
          </span>
          <button disabled={entries.length === 0} aria-expanded={showsAudit} onClick={() => setShowsAudit(!showsAudit)}>
            Audit chain
          </button>
        </header>
        <div className="scroller" tabIndex={0}>
          <div role="log" aria-label="Conversation" aria-busy={isRunning}>
            {entries.length === 0 && !isRunning && (
              <div className="welcome">
                <h2>What would you like to do?</h2>
                {EXAMPLES.map((text) => (
                  <button key={text} onClick={() => void session.send(text)}>
                    {text}
                  </button>
                ))}
              </div>
            )}
            {entries.map((entry, index) => (
              <EntryView key={index} entry={entry} isRunning={isRunning} />
            ))}
            {request && <RequestCard request={request} onAnswer={session.answer} onKey={session.connect} />}
            {problem && (
              <p role="alert" className="problem">
                {problem}
              </p>
            )}
            {isRunning && <p className="notice">Working…</p>}
            {result && !!tokens && (
              <p className="notice">
                {result.model} · {tokens.toLocaleString()} tokens · ${result.costUsd.toFixed(4)}
              </p>
            )}
          </div>
        </div>
        <Composer session={session} />
      </main>
      {showsAudit && <Audit session={id} isRunning={isRunning} onClose={() => setShowsAudit(false)} />}
    </>
  );
}

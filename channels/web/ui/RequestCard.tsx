import type { Answer, RequestItem } from 'ffai-agent/sdk/client';
import type { ReactNode } from 'react';
import { Json } from './EntryView.tsx';

export function RequestCard({ request, onAnswer }: { request: RequestItem; onAnswer: (answer: Answer) => void }): ReactNode {
  if (request.kind === 'permission') {
    return (
      <section className="request" aria-label="Confirmation">
        <h3>{request.preview ?? `Run ${request.name}?`}</h3>
        {request.reason && <p>{request.reason}</p>}
        <p className="notice">
          <code>{request.name}</code> will run once, with exactly these arguments:
        </p>
        <Json value={request.input} />
        <div className="row">
          <button className="primary" onClick={() => onAnswer({ decision: 'allow' })}>
            Allow
          </button>
          <button onClick={() => onAnswer({ decision: 'deny' })}>Deny</button>
        </div>
      </section>
    );
  }
  return (
    <section className="request" aria-label="Question">
      <h3>{request.question}</h3>
      <div className="row">
        {request.options.map((text, index) => (
          <button key={index} onClick={() => onAnswer({ text })}>
            {text}
          </button>
        ))}
      </div>
      <form className="row" action={(form) => onAnswer({ text: String(form.get('text')) })}>
        <input name="text" aria-label="Your answer" placeholder="Type an answer" autoComplete="off" required />
        <button className="primary">Answer</button>
      </form>
    </section>
  );
}

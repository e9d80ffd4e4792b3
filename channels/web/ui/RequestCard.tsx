import type { Answer, RequestItem } from 'ffai-agent/sdk/client';
import type { ReactNode } from 'react';
import { Json } from './EntryView.tsx';

interface Props {
  request: RequestItem;
  onAnswer: (answer: Answer) => void;
  onKey: (path: string, key: string) => void;
}

export function RequestCard({ request, onAnswer, onKey }: Props): ReactNode {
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
  if (request.kind === 'connect') {
    const path = `/api/me/connections/${encodeURIComponent(request.connection)}`;
    return (
      <section className="request" aria-label="Connect">
        <h3>Connect {request.title}</h3>
        <p className="notice">A tool needs your own account there. The agent and the plugin never see the credential.</p>
        <form
          className="row"
          action={(form) =>
            request.method === 'apiKey' ? onKey(path, String(form.get('key'))) : location.assign(`${path}/begin`)
          }
        >
          {request.method === 'apiKey' && (
            <input name="key" type="password" aria-label="API key" placeholder="Your API key" autoComplete="off" required />
          )}
          <button className="primary">Connect</button>
          <button type="button" onClick={() => onAnswer({ decision: 'deny' })}>
            Not now
          </button>
        </form>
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

import { useState, type ReactNode } from 'react';
import { client, explain } from './api.ts';

export function SignIn({ problem }: { problem?: string }): ReactNode {
  const submit = (form: FormData): void => void (location.hash = `link=${String(form.get('link')).trim().split('link=').at(-1)}`);
  const [mailed, setMailed] = useState<string>();
  const mail = (form: FormData): void =>
    void client
      .request('POST', '/api/sign-in/mail', { email: form.get('email') })
      .then(() => 'If that address may sign in by link, one is on its way.', explain)
      .then(setMailed);
  return (
    <main className="sign-in">
      <h1>FFAI Agent</h1>
      <p>
        Sign in at the address that your organisation gave you, or with a one-time link. The server prints one on its first start,
        and the operator can print another with <code>npx ffai link</code>.
      </p>
      {problem && (
        <p role="alert" className="problem">
          {problem}
        </p>
      )}
      <form action={submit}>
        <input name="link" aria-label="One-time link" placeholder="Paste your link" autoComplete="off" required />
        <button className="primary">Sign in</button>
      </form>
      <form action={mail}>
        <input name="email" type="email" aria-label="Email address" placeholder="Or type your email address" required />
        <button>Mail me a link</button>
      </form>
      <p role="status">{mailed}</p>
    </main>
  );
}

import type { ReactNode } from 'react';

export function SignIn({ problem }: { problem?: string }): ReactNode {
  const submit = (form: FormData): void => void (location.hash = `link=${String(form.get('link')).trim().split('link=').at(-1)}`);
  return (
    <main className="sign-in">
      <h1>FFAI Agent</h1>
      <p>
        Sign in with a one-time link. The server prints one on its first start, and the operator can print another with{' '}
        <code>npx ffai link</code>.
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
    </main>
  );
}

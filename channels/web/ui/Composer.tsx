import type { PermissionMode } from 'ffai-agent/sdk/client';
import { useState, type KeyboardEvent, type ReactNode, type SyntheticEvent } from 'react';
import type { Session } from './useSession.ts';

const MODES: Partial<Record<PermissionMode, string>> = {
  default: 'Confirm writes',
  accept_edits: 'Confirm only destructive calls',
  ask_every_time: 'Confirm reads too',
  read_only: 'Read only',
};

export function Composer({ session }: { session: Session }): ReactNode {
  const [text, setText] = useState('');

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (session.isRunning || text.trim() === '') return;
    setText('');
    void session.send(text).then((began) => began || setText((typed) => text + typed));
  }

  // While an input method is composing, Enter belongs to it.
  const onKeyDown = (event: KeyboardEvent): void =>
    void (event.key === 'Enter' && !event.shiftKey && !event.nativeEvent.isComposing && submit(event));

  return (
    <form className="composer" onSubmit={submit}>
      <textarea
        aria-label="Message"
        placeholder="Send a message"
        rows={2}
        autoFocus
        value={text}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={onKeyDown}
      />
      <div className="row">
        <select
          aria-label="Permission mode"
          value={session.mode}
          onChange={({ target }) => session.setMode(target.value as PermissionMode)}
        >
          {Object.entries(MODES).map(([mode, label]) => (
            <option key={mode} value={mode}>
              {label}
            </option>
          ))}
        </select>
        {session.isRunning ? (
          <button key="stop" type="button" onClick={session.cancel}>
            Stop
          </button>
        ) : (
          <button key="send" className="primary">
            Send
          </button>
        )}
      </div>
    </form>
  );
}

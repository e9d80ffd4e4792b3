import type { Answer, PermissionMode, RequestItem, ResultEvent, TurnEvent } from 'ffai-agent/sdk/client';
import { useEffect, useRef, useState } from 'react';
import { client, explain } from './api.ts';
import { entriesOf, withEvent, type Entry } from './entries.ts';

interface View {
  entries: Entry[];
  mode: PermissionMode;
  isRunning: boolean;
  request?: RequestItem;
  result?: ResultEvent;
  problem?: string;
}

export interface Session extends View {
  /** False when the message was not taken, so that its text can be given back. */
  send(text: string): Promise<boolean>;
  answer(answer: Answer): void;
  /** Saving the key resumes the turn that waited for it. */
  connect(path: string, key: string): void;
  cancel(): void;
  setMode(mode: PermissionMode): void;
}

export function useSession(id: string, isNew: boolean, onStarted: () => void): Session {
  const [view, setView] = useState<View>({ entries: [], mode: 'default', isRunning: !isNew });
  const change = (fields: Partial<View>): void => setView((old) => ({ ...old, ...fields }));
  const leaving = useRef(new AbortController());

  /** Shows a turn as it runs, and says whether it began. */
  async function follow(before: Entry[], events: AsyncGenerator<TurnEvent>): Promise<boolean> {
    let entries = before;
    let began = false;
    change({ entries, isRunning: true, request: undefined, result: undefined, problem: undefined });
    try {
      for await (const event of events) {
        if (!began) onStarted();
        began = true;
        entries = event.type === 'snapshot' ? event.events.reduce(withEvent, before) : withEvent(entries, event);
        change(
          event.type === 'result'
            ? { result: event, problem: event.subtype === 'refusal' ? undefined : event.error?.message }
            : { entries },
        );
      }
    } catch (error) {
      change({ problem: explain(error) });
    }
    return began;
  }

  /** Shows what is stored, and joins the turn if one runs, such as after a reload. */
  async function load(): Promise<void> {
    const { signal } = leaving.current;
    try {
      const { mode, request, running } = await client.session(id);
      const messages = await client.messages(id);
      if (!running) return change({ entries: entriesOf(messages), mode, request, isRunning: false });
      const said = messages.findIndex(({ seq, role }) => seq > running.from && role === 'assistant');
      const before = entriesOf(said < 0 ? messages : messages.slice(0, said));
      if ((await follow(before, client.join(id, { turnId: running.turnId, signal }))) && !signal.aborted) return await load();
      change({ isRunning: false });
    } catch (error) {
      setView((old) => ({ ...old, isRunning: false, problem: old.problem ?? explain(error) }));
    }
  }

  useEffect(() => {
    const controller = leaving.current;
    if (!isNew) void load();
    return () => controller.abort();
  }, []);

  return {
    ...view,
    async send(text) {
      const { entries, request, mode } = view;
      const began = await follow(
        [...entries, { kind: 'member', text }],
        client.stream(id, { text, permissionMode: mode }, leaving.current),
      );
      if (began) await load();
      else change({ entries, request, isRunning: false });
      return began;
    },
    answer: (answer) => void follow(view.entries, client.streamAnswer(id, view.request!.id, answer, leaving.current)).then(load),
    connect: (path, key) =>
      void client.request('PUT', path, { key }).then(load, (error: unknown) => change({ problem: explain(error) })),
    cancel: () => void client.cancel(id).catch((error: unknown) => change({ problem: explain(error) })),
    setMode: (mode) => change({ mode }),
  };
}

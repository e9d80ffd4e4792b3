// What is typed and attached but not yet sent outlasts a reload, and not a sign-out.
import type { UploadedFile } from 'ffai-agent/sdk/client';
import { useSyncExternalStore } from 'react';

const PREFIX = 'ffai.draft.';

export interface Draft {
  text: string;
  files: UploadedFile[];
  /** The last try at sending it. The same message keeps its key, so that sending it again cannot double it. */
  tried?: { content: string; key: string };
}

const NO_DRAFT: Draft = { text: '', files: [] };

// Kept outside any component, since an upload or a send can end after its page has been left.
const [typed, sending, watchers] = [new Map<string, Draft>(), new Map<string, Draft>(), new Set<() => void>()];

const joined = (first: Draft, second: Draft): Draft => ({
  text: [first.text, second.text].filter(Boolean).join('\n'),
  files: [...first.files, ...second.files],
  tried: first.tried ?? second.tried,
});

function draftOf(name: string): Draft {
  if (!typed.has(name)) typed.set(name, (JSON.parse(localStorage.getItem(PREFIX + name) ?? 'null') as Draft | null) ?? NO_DRAFT);
  return typed.get(name)!;
}

export function changeDraft(name: string, change: (draft: Draft) => Draft): void {
  typed.set(name, change(draftOf(name)));
  for (const changed of watchers) changed();
  const kept = joined(sending.get(name) ?? NO_DRAFT, draftOf(name));
  try {
    if (kept.text || kept.files.length > 0) localStorage.setItem(PREFIX + name, JSON.stringify(kept));
    else localStorage.removeItem(PREFIX + name);
  } catch {
    // The browser's storage is full. The draft stays on the page.
  }
}

/** The draft leaves the page at once, and the browser's storage when it has been taken. What is typed meanwhile goes to `next`. */
export async function sendDraft(name: string, next: string, draft: Draft, send: () => Promise<void>): Promise<void> {
  sending.set(name, draft);
  changeDraft(name, () => NO_DRAFT);
  try {
    await send().finally(() => sending.delete(name));
  } catch (error) {
    changeDraft(name, (since) => joined(draft, since));
    throw error;
  }
  const since = draftOf(name);
  changeDraft(name, () => NO_DRAFT);
  changeDraft(next, (there) => joined(there, since));
}

const watch = (changed: () => void): (() => void) => (watchers.add(changed), () => void watchers.delete(changed));

export const useDraft = (name: string): Draft => useSyncExternalStore(watch, () => draftOf(name));

export function forgetDrafts(): void {
  for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) localStorage.removeItem(key);
}

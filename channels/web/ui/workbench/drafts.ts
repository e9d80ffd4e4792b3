// What is typed and attached but not yet sent outlasts a reload, and not a sign-out.
import type { UploadedFile } from 'ffai-agent/sdk/client';
import { useState } from 'react';

const PREFIX = 'ffai.draft.';

export interface Draft {
  text: string;
  files: UploadedFile[];
}

export const NO_DRAFT: Draft = { text: '', files: [] };

export function saveDraft(name: string, draft: Draft): void {
  try {
    if (draft.text || draft.files.length > 0) localStorage.setItem(PREFIX + name, JSON.stringify(draft));
    else localStorage.removeItem(PREFIX + name);
  } catch {
    // The browser's storage is full. The draft stays on the page.
  }
}

export function useDraft(name: string): [Draft, (change: (draft: Draft) => Draft) => void] {
  const [draft, setDraft] = useState(
    () => (JSON.parse(localStorage.getItem(PREFIX + name) ?? 'null') as Draft | null) ?? NO_DRAFT,
  );
  const change = (next: (draft: Draft) => Draft): void =>
    setDraft((before) => {
      const after = next(before);
      saveDraft(name, after);
      return after;
    });
  return [draft, change];
}

export function forgetDrafts(): void {
  for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) localStorage.removeItem(key);
}

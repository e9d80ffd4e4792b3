// oidc-provider, which is large. Only server.ts and what it imports may import this, and that is loaded on first use.
import type * as Library from 'oidc-provider';

/** It warns as it loads on Node 20, where all that is used of it here works. */
async function load(): Promise<typeof Library> {
  const { warn } = console;
  console.warn = (...words: unknown[]) => void (String(words[0]).includes('Unsupported runtime') || warn(...words));
  try {
    return await import('oidc-provider');
  } finally {
    console.warn = warn;
  }
}

export const { Provider, errors } = await load();

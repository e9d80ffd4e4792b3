import { ApiError, Client } from 'ffai-agent/sdk/client';

export const client = new Client();

export const explain = (error: unknown): string =>
  error instanceof ApiError ? error.message : 'The server cannot be reached. Check your connection and try again.';

/** A version 4 UUID. `crypto.randomUUID` is missing on a page that is served over plain HTTP from another machine. */
export const newId = (): string =>
  'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replace(/x/g, () => (crypto.getRandomValues(new Uint8Array(1))[0]! % 16).toString(16));

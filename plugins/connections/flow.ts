import type { AuthorizationServerMetadata, OAuthClientInformation } from '@modelcontextprotocol/client';

/** The authorisation server that was discovered when a member began to connect. Their code and tokens go to no other. */
export interface Authority {
  url: string;
  metadata?: AuthorizationServerMetadata;
  resource: string;
  /** Absent for a client that an admin has named. */
  client?: OAuthClientInformation;
  scope?: string;
}

export interface Tokens {
  access: string;
  refresh?: string;
  /** In milliseconds. */
  expiresAt?: number;
  authority?: Authority;
}

export interface Pending {
  verifier: string;
  state: string;
  authority?: Authority;
}

export interface Flow {
  /** `scope` is wanted on top of the usual ones. */
  begin(redirectUri: string, scope?: string): Promise<Pending & { url: string }>;
  finish(callback: URL, pending: Pending): Promise<Tokens>;
  refresh(tokens: Tokens): Promise<Tokens>;
}

export function isGrantRefused(error: unknown): boolean {
  const { error: named, code } = error as { error?: string; code?: string };
  // A client that registered itself may have been forgotten, and connecting again registers another.
  return ['invalid_grant', 'interaction_required'].includes(named ?? code ?? '') || code === 'invalid_client';
}

export const tokensOf = (reply: { access_token: string; refresh_token?: string; expires_in?: number }): Tokens => ({
  access: reply.access_token,
  refresh: reply.refresh_token,
  expiresAt: reply.expires_in === undefined ? undefined : Date.now() + reply.expires_in * 1000,
});

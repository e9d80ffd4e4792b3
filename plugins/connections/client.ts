// How this server presents itself to an authorisation server that has never heard of it.
export const CALLBACK = '/api/me/connection-callback';
export const CLIENT_DOCUMENT = '/api/connection-client';

export interface ClientMetadata {
  client_name: string;
  redirect_uris: string[];
  grant_types: string[];
  response_types: string[];
  application_type: string;
}

export const clientMetadataOf = (url: string): ClientMetadata => ({
  client_name: 'FFAI Agent',
  redirect_uris: [url + CALLBACK],
  grant_types: ['authorization_code', 'refresh_token'],
  response_types: ['code'],
  application_type: ['localhost', '127.0.0.1', '[::1]'].includes(new URL(url).hostname) ? 'native' : 'web',
});

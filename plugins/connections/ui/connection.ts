export interface Connection {
  id: string;
  title: string;
  kind: 'apiKey' | 'oauth' | 'entra' | 'unavailable';
  hosts: string[];
  connectedAt?: string;
}

export const LIST = '/api/me/connections';

export const pathOf = ({ id }: Connection): string => `${LIST}/${encodeURIComponent(id)}`;

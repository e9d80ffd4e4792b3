import type { Handlers, Services } from 'ffai-agent/sdk';

export type ServerUsed = Pick<Services, 'tools' | 'turns' | 'sessions' | 'skills' | 'http' | 'orgs' | 'callers' | 'keys' | 'log'>;

export const serverHandlers = (_used: ServerUsed): Pick<Handlers, 'routes' | 'tools' | 'errorForms' | 'stop'> => ({});

import type { ReactNode } from 'react';

export const Clients = (): ReactNode => null;

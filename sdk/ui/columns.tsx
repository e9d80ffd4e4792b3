import { t } from './words.ts';

/** The last column of a table, which holds each row's buttons. */
export const ACTIONS = { key: 'actions', title: <span className="unseen">{t('Actions')}</span>, align: 'right' } as const;

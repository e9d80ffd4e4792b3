import { ActionButton, api } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from './text.ts';

export const DeleteSkill = ({
  path,
  name,
  size,
  leave,
}: {
  path: string;
  name: string;
  size?: 'small';
  leave?: () => void;
}): ReactNode => (
  <ActionButton
    danger
    size={size}
    confirm={t('Delete the skill {{name}}?', { name })}
    consequence={t('All its versions are deleted for good. A hook that judges by it will fail.')}
    done={t('Deleted')}
    run={() => api.request('DELETE', `${path}/${encodeURIComponent(name)}`).then(leave)}
  >
    {t('Delete')}
  </ActionButton>
);

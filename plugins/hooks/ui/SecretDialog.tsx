import { Button, Modal } from 'antd';
import { Code } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from './text.ts';

export const SecretDialog = ({ secret, close }: { secret: string; close(): void }): ReactNode => (
  <Modal
    open
    title={t('Copy the signing secret')}
    mask={{ closable: false }}
    onCancel={close}
    footer={
      <Button type="primary" onClick={close}>
        {t('I have copied it')}
      </Button>
    }
  >
    <p>{t('It is shown only this once. Your server needs it to check that each post comes from here.')}</p>
    <Code title={t('Signing secret')} text={secret} />
  </Modal>
);

// A key, a secret or a link that the server will not give again.
import { Alert, Button, Modal } from 'antd';
import type { ReactNode } from 'react';
import { Code } from './Code.tsx';
import { t } from './words.ts';

interface Props {
  title: string;
  text: string;
  note?: string;
}

export const ShownOnce = ({ title, text, note = t('Copy it now. It is shown only this once.') }: Props): ReactNode => (
  <div className="stack">
    <Alert type="success" showIcon title={note} />
    <Code title={title} text={text} />
  </div>
);

export const ShownOnceDialog = ({ heading, close, ...shown }: Props & { heading: string; close(): void }): ReactNode => (
  <Modal
    open
    width={620}
    title={heading}
    mask={{ closable: false }}
    onCancel={close}
    footer={
      <Button type="primary" onClick={close}>
        {t('I have copied it')}
      </Button>
    }
  >
    <ShownOnce {...shown} />
  </Modal>
);

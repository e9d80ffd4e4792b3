import { Alert, Button, Form, Input, Modal } from 'antd';
import { Badge, SaveForm, api } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import type { Account } from './data.ts';
import { t, translated } from './text.ts';

type Found = Account & { code: string };

/** It shows whose account a code stands for before it links it, since somebody else may have passed the code on. */
export function LinkDialog({ close }: { close(): void }): ReactNode {
  const [found, setFound] = useState<Found>();
  const post = (path: string, code: string): Promise<Account> => api.request<Account>('POST', path, { code }).catch(translated);
  const cancel = <Button onClick={close}>{t('Cancel')}</Button>;
  return (
    <Modal open title={found ? t('Is this your account?') : t('Link a chat account')} footer={null} onCancel={close}>
      {found ? (
        <SaveForm
          key="link"
          verb={t('Link it')}
          done={t('The account is linked')}
          save={() => post('/api/chat-links', found.code)}
          onSaved={close}
          extra={cancel}
        >
          <Form.Item extra={t('Tenant {{tenant}}', { tenant: found.tenant })}>
            <strong>{found.name ?? t('No name given')}</strong> <Badge>{found.title}</Badge>
          </Form.Item>
          <Form.Item>
            <Alert
              type="warning"
              showIcon
              title={t(
                'Whoever uses this account will act with your rights. Go on only if the agent gave this code to you, in your own chat.',
              )}
            />
          </Form.Item>
        </SaveForm>
      ) : (
        <SaveForm<{ code: string }>
          key="code"
          verb={t('Continue')}
          done=""
          save={async ({ code }) => setFound({ ...(await post('/api/chat-links/look-up', code)), code })}
          extra={cancel}
        >
          <Form.Item
            name="code"
            label={t('Code')}
            extra={t('Send /link to the agent in a personal chat to get one.')}
            rules={[{ required: true, whitespace: true, message: t('Enter the code.') }]}
          >
            <Input autoFocus autoComplete="off" maxLength={40} placeholder="XXXX-XXXX" />
          </Form.Item>
        </SaveForm>
      )}
    </Modal>
  );
}

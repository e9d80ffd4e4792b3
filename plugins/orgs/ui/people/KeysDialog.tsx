import { KeyOutlined } from '@ant-design/icons';
import { Button, Modal } from 'antd';
import {
  ACTIONS,
  ActionButton,
  DataTable,
  Empty,
  NewKeyDialog,
  ShownOnce,
  api,
  formatTime,
  useAll,
  useMe,
  type KeyItem,
} from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { t } from '../text.ts';
import type { Member } from './data.ts';

export function KeysDialog({ owner, close }: { owner: Member; close(): void }): ReactNode {
  const path = `${useMe().base}/members/${owner.id}/keys`;
  const keys = useAll<KeyItem>(path);
  const [isMaking, setMaking] = useState(false);
  const [made, setMade] = useState<string>();
  const isService = owner.kind === 'service';
  const make = isService && (
    <Button type="primary" onClick={() => setMaking(true)}>
      {t('New key')}
    </Button>
  );
  return (
    <Modal
      open
      width={760}
      title={t('API keys of {{name}}', { name: owner.name })}
      mask={{ closable: false }}
      footer={make || null}
      onCancel={close}
    >
      <div className="stack">
        {made && <ShownOnce title={t('API key')} text={made} />}
        <DataTable<KeyItem>
          from={keys}
          rowKey="id"
          empty={
            <Empty icon={<KeyOutlined />} title={t('No keys')}>
              {!isService && t('People make their own keys, in their settings.')}
            </Empty>
          }
          columns={[
            {
              title: t('Name'),
              render: (_, { name, scopes }) => (
                <>
                  {name ?? t('Unnamed')}
                  <div className="muted small">{scopes?.join(', ') ?? t('All that its owner may do')}</div>
                </>
              ),
            },
            { title: t('Last used'), render: (_, { lastUsedAt: at }) => (at ? formatTime(at) : t('Not yet')) },
            {
              title: t('Expires'),
              responsive: ['sm'],
              render: (_, { expiresAt: at }) => (at ? formatTime(at) : t('It does not expire')),
            },
            {
              ...ACTIONS,
              render: (_, { id }) => (
                <ActionButton
                  size="small"
                  danger
                  run={() => api.request('DELETE', `${path}/${id}`).then(() => setMade(undefined))}
                  confirm={t('Revoke this key?')}
                  consequence={t('Whatever uses it stops working at once.')}
                >
                  {t('Revoke')}
                </ActionButton>
              ),
            },
          ]}
        />
      </div>
      {isMaking && <NewKeyDialog owner={owner} onMade={setMade} close={() => setMaking(false)} />}
    </Modal>
  );
}

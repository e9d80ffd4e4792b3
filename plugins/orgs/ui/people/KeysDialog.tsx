import { KeyOutlined } from '@ant-design/icons';
import { Button, Modal } from 'antd';
import { ActionButton, DataTable, Empty, api, formatTime, useAll, useMe } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { ACTIONS, ShownOnce } from '../parts.tsx';
import { t } from '../text.ts';
import type { Member } from './data.ts';
import { NewKeyDialog } from './NewKeyDialog.tsx';

interface Key {
  id: string;
  name: string | null;
  scopes: string[] | null;
  expiresAt: string | null;
  lastUsedAt: string | null;
}

export function KeysDialog({ owner, close }: { owner: Member; close(): void }): ReactNode {
  const path = `${useMe().base}/members/${owner.id}/keys`;
  const keys = useAll<Key>(path);
  const [isMaking, setMaking] = useState(false);
  const [made, setMade] = useState<string>();
  const isService = owner.kind === 'service';
  const make = isService && (
    <Button type="primary" onClick={() => setMaking(true)}>
      {t('Make a key')}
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
        {made && <ShownOnce title={t('API key')} text={made} note={t('Copy the key now. It is not shown again.')} />}
        <DataTable<Key>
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
            { title: t('Last used'), render: (_, { lastUsedAt: at }) => (at ? formatTime(at) : t('Never')) },
            { title: t('Expires'), responsive: ['sm'], render: (_, { expiresAt: at }) => (at ? formatTime(at) : t('Never')) },
            {
              ...ACTIONS,
              render: (_, { id }) => (
                <ActionButton
                  size="small"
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
      {isMaking && <NewKeyDialog owner={owner} made={setMade} close={() => setMaking(false)} />}
    </Modal>
  );
}

import { EditOutlined } from '@ant-design/icons';
import { Button, Input } from 'antd';
import { ActionButton, CopyButton, IconButton } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { t } from '../text.ts';
import { useBranching } from './branching.ts';
import { useConversing } from './conversing.ts';
import type { Said } from './exchanges.ts';
import { FileChip } from './FileChip.tsx';

export function SaidView({ said }: { said: Said }): ReactNode {
  const [[edited, setEdited], branch, { isChild }] = [useState<string>(), useBranching(), useConversing()];
  if (edited !== undefined)
    return (
      <div className="stack editing">
        <Input.TextArea
          autoFocus
          autoSize={{ minRows: 2, maxRows: 12 }}
          aria-label={t('Edit the message')}
          value={edited}
          onChange={({ target }) => setEdited(target.value)}
        />
        <div className="row">
          <span className="grow muted small">{t('It is sent in a new session. Changes that were made are not made again.')}</span>
          <Button onClick={() => setEdited(undefined)}>{t('Cancel')}</Button>
          <ActionButton type="primary" disabled={!edited.trim() && said.files.length === 0} run={() => branch(said, edited)}>
            {t('Send in a new session')}
          </ActionButton>
        </div>
      </div>
    );
  return (
    <div className="said">
      <span className="unseen">{isChild ? t('Its task:') : t('You:')}</span>
      {said.files.length > 0 && (
        <div className="row">
          {said.files.map((file) => (
            <FileChip key={file.id} {...file} />
          ))}
        </div>
      )}
      {said.text && <p className="bubble plain-text">{said.text}</p>}
      <div className="tools">
        <CopyButton text={said.text} label={t('Copy the message')} />
        {!isChild && (
          <IconButton
            size="small"
            label={t('Edit the message')}
            icon={<EditOutlined />}
            disabled={!said.seq}
            onClick={() => setEdited(said.text)}
          />
        )}
      </div>
    </div>
  );
}

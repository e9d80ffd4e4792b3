// What this member can do with a request now.
import { Button, Form, Input } from 'antd';
import { ActionButton, FormDialog, api, useMe } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import type { ShownRequest } from '../approvals.ts';
import { t } from './text.ts';

export function Moves({ number, title, status, requester }: ShownRequest): ReactNode {
  const [me, [isRejecting, setRejecting]] = [useMe(), useState(false)];
  const move = (verb: string, body?: object): Promise<unknown> => api.request('POST', `/api/approvals/${number}/${verb}`, body);
  if (status === 'draft' && me.can('approvals.request'))
    return (
      <ActionButton size="small" done={t('Submitted')} run={() => move('submit')}>
        {t('Submit')}
      </ActionButton>
    );
  if (status !== 'pending' || requester.id === me.member.id || !me.can('approvals.decide')) return null;
  return (
    <div className="row">
      <ActionButton
        size="small"
        type="primary"
        confirm={t('Approve “{{title}}”?', { title })}
        consequence={t('This is final.')}
        done={t('Approved')}
        run={() => move('approve', {})}
      >
        {t('Approve')}
      </ActionButton>
      <Button size="small" onClick={() => setRejecting(true)}>
        {t('Reject')}
      </Button>
      {isRejecting && (
        <FormDialog<{ comment: string }>
          title={t('Reject “{{title}}”?', { title })}
          verb={t('Reject')}
          done={t('Rejected')}
          save={(body) => move('reject', body)}
          close={() => setRejecting(false)}
        >
          <Form.Item
            name="comment"
            label={t('Reason')}
            extra={t('This is final.')}
            rules={[{ required: true, whitespace: true }]}
          >
            <Input.TextArea rows={3} maxLength={2000} />
          </Form.Item>
        </FormDialog>
      )}
    </div>
  );
}

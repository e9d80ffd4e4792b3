import { Form, Input, Select } from 'antd';
import { SaveForm, api, explain, roleName, useAll, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { peopleIn } from './addresses.ts';
import type { Outcome } from './Sent.tsx';
import { t } from './text.ts';

const MOST = 100;
export function InviteForm({ report }: { report(outcome: Outcome): void }): ReactNode {
  const { base, member, can } = useMe();
  const [form] = Form.useForm<{ addresses: string; role: string }>();
  const roles = useAll<{ name: string; permissions: string[] }>(`${base}/roles`).data ?? [];
  const givable = roles.filter(({ name, permissions }) => name === 'member' || permissions.every(can));

  async function save({ addresses, role }: { addresses: string; role: string }): Promise<void> {
    const people = peopleIn(addresses);
    if (people.length > MOST) throw new Error(t('Invite at most {{most}} people at a time.', { most: MOST }));
    const refused: string[] = [];
    for (const { email, name } of people) {
      const body = { email, name, roles: [role], language: member.language, timeZone: member.timeZone };
      await api.request<{ link?: string }>('POST', `${base}/invitations`, body).then(
        ({ link }) => report({ email, link }),
        (error: unknown) => (refused.push(name ? `"${name}" <${email}>` : email), report({ email, problem: explain(error) })),
      );
    }
    form.setFieldValue('addresses', refused.join('\n'));
  }

  return (
    <SaveForm form={form} verb={t('Invite')} done="" initial={{ role: 'member' }} save={save}>
      <Form.Item
        name="addresses"
        label={t('Email addresses')}
        rules={[{ required: true, whitespace: true }]}
        extra={t('One a line, or with commas between them. You can paste from a mail or a spreadsheet.')}
      >
        <Input.TextArea autoSize={{ minRows: 3, maxRows: 10 }} placeholder="name@example.com" spellCheck={false} />
      </Form.Item>
      <Form.Item name="role" label={t('Role')}>
        <Select style={{ maxWidth: 280 }} options={givable.map(({ name }) => ({ value: name, label: roleName(name) }))} />
      </Form.Item>
    </SaveForm>
  );
}

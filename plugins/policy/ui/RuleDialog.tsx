import { DeleteOutlined, PlusOutlined } from '@ant-design/icons';
import { AutoComplete, Button, Form, Input, Radio, Select } from 'antd';
import { FormDialog, IconButton, MemberSelect, api, useAll, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { EFFECTS, argumentsOf, type Effect, type Tool } from './data.ts';
import { t } from './text.ts';

type Condition = Record<'path' | 'operator' | 'value', string>;

interface Values {
  effect: Effect;
  tool: string;
  conditions?: Condition[];
  subject: 'everyone' | 'role' | 'member';
  role?: string;
  member?: string;
  reason?: string;
}

const OPERATORS = Object.entries({ '=': t('is'), '!=': t('is not'), '>': '>', '>=': '≥', '<': '<', '<=': '≤' }).map(
  ([value, label]) => ({ value, label }),
);
const SUBJECTS = Object.entries({ everyone: t('Everyone'), role: t('A role'), member: t('One member') }).map(
  ([value, label]) => ({ value, label }),
);
const REQUIRED = [{ required: true, message: t('Fill this in.') }];
const BY_VALUE = { filterOption: true };

/** Quotes would turn a wildcard into a plain star, so a value with both is left for the server to refuse. */
function written({ path, operator, value }: Condition): string {
  const needsQuotes = /[,"'“”‘’()，=<>;|&]|\s(or|and)\s/i.test(value) && !value.includes('*');
  return `${path}${operator}${needsQuotes ? `"${value.replace(/["\\]/g, '\\$&')}"` : value}`;
}

const Conditions = ({ tool }: { tool?: Tool }): ReactNode => (
  <Form.List name="conditions">
    {(fields, { add, remove }) => (
      <Form.Item extra={fields.length > 0 && t('All conditions must hold. In a value, * stands for any text.')}>
        {fields.map(({ key, name }) => (
          <div key={key} className="policy-condition">
            <Form.Item name={[name, 'path']} rules={REQUIRED}>
              <AutoComplete
                aria-label={t('Argument')}
                placeholder={t('Argument')}
                showSearch={BY_VALUE}
                options={argumentsOf(tool?.input).map(([value]) => ({ value }))}
              />
            </Form.Item>
            <Form.Item name={[name, 'operator']}>
              <Select aria-label={t('Comparison')} options={OPERATORS} />
            </Form.Item>
            <Form.Item name={[name, 'value']} rules={REQUIRED}>
              <Input aria-label={t('Value')} placeholder={t('Value')} />
            </Form.Item>
            <IconButton label={t('Remove the condition')} icon={<DeleteOutlined aria-hidden />} onClick={() => remove(name)} />
          </div>
        ))}
        <Button size="small" icon={<PlusOutlined aria-hidden />} onClick={() => add({ operator: '=' })}>
          {t('Add a condition')}
        </Button>
      </Form.Item>
    )}
  </Form.List>
);

export function RuleDialog({ close }: { close(): void }): ReactNode {
  const [{ base, can, member: me }, [form]] = [useMe(), Form.useForm<Values>()];
  const { data: tools = [] } = useAll<Tool>(`${base}/members/${me.id}/tools?inputs=true`);
  const { data: roles = [] } = useAll<{ name: string }>(
    ['roles.manage', 'members.manage', 'members.read'].some(can) ? `${base}/roles` : undefined,
  );
  const { effect = 'deny', tool, subject } = Form.useWatch((values: Values) => values, form) ?? {};

  const save = ({ tool: name, conditions, subject: _subject, reason, ...rest }: Values): Promise<unknown> =>
    api.request('POST', `${base}/rules`, {
      ...rest,
      rule: conditions?.length ? `${name.trim()}(${conditions.map(written).join(', ')})` : name,
      reason: reason || undefined,
    });

  return (
    <FormDialog<Values>
      title={t('Add a rule')}
      verb={t('Add')}
      width={600}
      form={form}
      initial={{ effect: 'deny', subject: 'everyone' }}
      save={save}
      close={close}
    >
      <Form.Item name="effect" label={t('Effect')} extra={EFFECTS[effect].note}>
        <Radio.Group aria-label={t('Effect')} options={Object.entries(EFFECTS).map(([value, { label }]) => ({ value, label }))} />
      </Form.Item>
      <Form.Item name="tool" label={t('Tool')} rules={REQUIRED} extra={t('For several tools, use a star, as in notebook_*.')}>
        <AutoComplete showSearch={BY_VALUE} options={tools.map(({ name }) => ({ value: name }))} />
      </Form.Item>
      {effect !== 'grant' && effect !== 'revoke' && <Conditions tool={tools.find(({ name }) => name === tool)} />}
      <Form.Item name="subject" label={t('Applies to')}>
        <Radio.Group aria-label={t('Applies to')} options={SUBJECTS} />
      </Form.Item>
      {subject === 'role' && (
        <Form.Item name="role" label={t('Role')} rules={REQUIRED}>
          <AutoComplete showSearch={BY_VALUE} options={roles.map(({ name }) => ({ value: name }))} />
        </Form.Item>
      )}
      {subject === 'member' && (
        <Form.Item name="member" label={t('Member')} rules={REQUIRED}>
          <MemberSelect />
        </Form.Item>
      )}
      <Form.Item name="reason" label={t('Reason')} extra={t('Optional. The member sees it when the rule applies.')}>
        <Input maxLength={500} />
      </Form.Item>
    </FormDialog>
  );
}

import { Checkbox, Form, Select } from 'antd';
import { FormDialog, api, useAll, useMe, useMembersPath } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { Limits } from '../entities.ts';
import { Amount, LIMITS } from './Amount.tsx';
import { t } from './text.ts';

export type MemberQuota = Limits & { member: string; name: string };

type Values = Limits & { member?: string; lifted: ('monthlyUsd' | 'monthlyTokens')[] };

const LIFTS = [
  { value: 'monthlyUsd', label: t('No limit on cost') },
  { value: 'monthlyTokens', label: t('No limit on tokens') },
] as const;

export function MemberDialog({ quota, taken, close }: { quota?: MemberQuota; taken: MemberQuota[]; close(): void }): ReactNode {
  const [{ base }, [form]] = [useMe(), Form.useForm<Values>()];
  // Someone who may not list members chooses among those whom the month's report names.
  const source = useMembersPath() ?? `${base}/usage?by=member`;
  const people = useAll<{ id?: string; member?: string; name?: string; email?: string }>(quota ? undefined : source);
  const options = people.data
    ?.map(({ id, member, name, email }) => ({ value: id ?? member, label: [name, email].filter(Boolean).join(' · ') }))
    .filter(({ value, label }) => label && !taken.some(({ member }) => member === value));
  const [isLifted, placeholder] = [Form.useWatch('lifted', form), t('As for each member')];

  const save = ({ member = quota!.member, lifted, ...limits }: Values): Promise<unknown> =>
    api.request('PUT', `${base}/members/${member}/quota`, { ...limits, ...Object.fromEntries(lifted.map((key) => [key, null])) });

  const initial = {
    monthlyUsd: quota?.monthlyUsd ?? undefined,
    monthlyTokens: quota?.monthlyTokens ?? undefined,
    concurrentTurns: quota?.concurrentTurns,
    lifted: LIFTS.map(({ value }) => value).filter((key) => quota?.[key] === null),
  };
  return (
    <FormDialog<Values> title={quota?.name ?? t('Add an exception')} form={form} initial={initial} save={save} close={close}>
      {!quota && (
        <Form.Item name="member" label={t('Member')} rules={[{ required: true, message: t('Choose a member.') }]}>
          <Select showSearch={{ optionFilterProp: 'label' }} options={options} />
        </Form.Item>
      )}
      <div className="columns">
        <Amount
          name="monthlyUsd"
          unit="usd"
          label={LIMITS.usd}
          placeholder={placeholder}
          disabled={isLifted?.includes('monthlyUsd')}
        />
        <Amount
          name="monthlyTokens"
          unit="tokens"
          label={LIMITS.tokens}
          placeholder={placeholder}
          disabled={isLifted?.includes('monthlyTokens')}
        />
      </div>
      <Form.Item name="lifted">
        <Checkbox.Group options={[...LIFTS]} />
      </Form.Item>
      <Amount name="concurrentTurns" unit="turns" label={LIMITS.turns} placeholder={placeholder} />
    </FormDialog>
  );
}

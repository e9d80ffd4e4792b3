import { Checkbox, Form, Input, Select } from 'antd';
import { Failure, FormDialog, api, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { ScheduleView } from '../views.ts';
import { pathOf, useChoices } from './data.ts';
import { t } from './text.ts';
import { pickedOf, whenOf, type Picked } from './timing.ts';
import { WhenPicker } from './WhenPicker.tsx';

interface Values extends Pick<ScheduleView, 'name' | 'prompt' | 'timeZone' | 'to' | 'approved' | 'catchUp'> {
  picked: Picked;
  hasWebhook: boolean;
  url?: string;
  secret?: string;
}

const INBOX = 'inbox';

export function ScheduleDialog({ schedule, close }: { schedule?: ScheduleView; close(): void }): ReactNode {
  const [[form], choices, { member }] = [Form.useForm<Values>(), useChoices(), useMe()];
  const {
    name = '',
    prompt = '',
    when = '0 9 * * 1-5',
    timeZone = member.timeZone,
    to = [],
    approved = [],
    catchUp = true,
    webhookHost,
  } = schedule ?? ({} as Partial<ScheduleView>);
  const initial: Values = {
    name,
    prompt,
    timeZone,
    to: [INBOX, ...to],
    approved,
    catchUp,
    picked: pickedOf(when, timeZone),
    hasWebhook: !!webhookHost,
  };
  const now = { ...initial, ...Form.useWatch<Values>([], { form, preserve: true }) };
  const isAsSaved = !!schedule && whenOf(now.picked) === whenOf(initial.picked) && now.timeZone === timeZone;

  function save({ picked, hasWebhook, url, secret, ...fields }: Values): Promise<unknown> {
    const typed = url?.trim() ? { url: url.trim(), secret: secret || undefined } : undefined;
    const body = {
      ...fields,
      when: isAsSaved ? when : whenOf({ ...initial.picked, ...picked }),
      webhook: hasWebhook ? typed : webhookHost && null,
    };
    return schedule ? api.request('PATCH', pathOf(schedule), body) : api.request('POST', '/api/schedules', body);
  }

  const { destinations = [], tools = [] } = choices.data ?? {};
  const places = destinations.map(({ name: value, title, reaches }) => ({
    value,
    label: reaches ? title : t('{{title}} (not set up)', { title }),
    disabled: !reaches && !to.includes(value),
  }));
  return (
    <FormDialog<Values>
      title={schedule ? t('Edit the schedule') : t('New schedule')}
      verb={schedule ? undefined : t('Create')}
      width={640}
      form={form}
      initial={initial}
      save={save}
      close={close}
    >
      <Form.Item
        name="prompt"
        label={t('Task')}
        extra={t('Each run starts afresh, and stays silent when it has nothing to report.')}
        rules={[{ required: true, whitespace: true, message: t('Fill this in.') }]}
      >
        <Input.TextArea
          autoFocus={!schedule}
          maxLength={10_000}
          autoSize={{ minRows: 2, maxRows: 10 }}
          placeholder={t('List the approvals that wait for me.')}
        />
      </Form.Item>
      <Form.Item name="name" label={t('Name')}>
        <Input maxLength={100} placeholder={t('Optional')} />
      </Form.Item>
      <WhenPicker
        picked={now.picked}
        timeZone={now.timeZone}
        known={isAsSaved && !schedule.paused ? schedule.nextRuns : undefined}
      />
      {choices.error !== undefined && <Failure error={choices.error} retry={choices.reload} />}
      <Form.Item label={t('Send the result to')}>
        <div className="row">
          <Form.Item name="to" noStyle>
            <Checkbox.Group
              aria-label={t('Send the result to')}
              options={[{ value: INBOX, label: t('Your inbox'), disabled: true }, ...places]}
            />
          </Form.Item>
          <Form.Item name="hasWebhook" valuePropName="checked" noStyle>
            <Checkbox>{t('Webhook')}</Checkbox>
          </Form.Item>
        </div>
      </Form.Item>
      {now.hasWebhook && (
        <div className="columns">
          <Form.Item
            name="url"
            label={t('Webhook address')}
            extra={webhookHost && t('Leave both empty to keep the one at {{host}}.', { host: webhookHost })}
            rules={[
              {
                required: !webhookHost || !!now.secret,
                pattern: /^\s*https?:\/\/\S+\s*$/,
                message: t('Give an address that starts with https://.'),
              },
            ]}
          >
            <Input maxLength={2000} autoComplete="off" placeholder="https://example.com/hook" />
          </Form.Item>
          <Form.Item name="secret" label={t('Signing secret')} rules={[{ min: 8, message: t('Use at least 8 characters.') }]}>
            <Input type="password" maxLength={500} autoComplete="new-password" placeholder={t('Optional')} />
          </Form.Item>
        </div>
      )}
      <Form.Item
        name="approved"
        label={t('Pre-approved tools')}
        extra={t('A run uses these without asking. Before any other change, it waits for your answer.')}
      >
        <Select
          mode="tags"
          placeholder={t('None')}
          options={tools.map(({ name: value, description }) => ({ value, description }))}
          optionRender={({ data }) => (
            <>
              {data.value}
              <div className="muted small clipped">{data.description}</div>
            </>
          )}
        />
      </Form.Item>
      <Form.Item name="catchUp" valuePropName="checked">
        <Checkbox>{t('If the server was down at the time, run once when it is back')}</Checkbox>
      </Form.Item>
    </FormDialog>
  );
}

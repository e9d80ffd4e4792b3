import { Checkbox, Form, Input, InputNumber, Radio, Select } from 'antd';
import { SaveForm, useAll, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { CodeArea } from './CodeArea.tsx';
import { EVENTS, isOfTool } from './events.ts';
import { FORMS, formOf, type Hook, type HookEvent, type Owner } from './hook.ts';
import { t } from './text.ts';

type Values = Omit<Hook, 'updatedAt' | 'lastFailure'> & { kind: keyof typeof FORMS; secret?: string };

interface Props {
  owner: Owner;
  hook?: Hook;
  taken: string[];
  save(name: string, definition: object): Promise<void>;
}

/** It starts switched off, since a faulty hook would deny every call. */
const FRESH = { event: 'PreToolUse', kind: 'script', enabled: false } as const;

export function Editor({ owner, hook, taken, save }: Props): ReactNode {
  const [[form], { can }] = [Form.useForm<Values>(), useMe()];
  const start = hook ? { enabled: true, ...hook, url: undefined, kind: formOf(hook) } : FRESH;
  const [event, kind] = [Form.useWatch('event', form) ?? start.event, Form.useWatch('kind', form) ?? start.kind];
  const skills = useAll<{ name: string; source: string }>(
    kind === 'skill' ? (owner.isOrg && can('skills.manage') ? `${owner.base}/skills` : '/api/me/skills') : undefined,
  );

  function offerExample(chosen: HookEvent): void {
    const script = (form.getFieldValue('script') as string).trim();
    if (!script || Object.values(EVENTS).some(({ example }) => example === script))
      form.setFieldValue('script', EVENTS[chosen].example);
  }

  const submit = ({ name, kind: _kind, ...fields }: Values): Promise<void> =>
    save(hook?.name ?? name, Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== '' && value !== null)));

  return (
    <SaveForm<Values> form={form} initial={{ script: EVENTS[start.event].example, ...start }} save={submit}>
      {!hook && (
        <Form.Item
          name="name"
          label={t('Name')}
          rules={[
            { required: true, pattern: /^[\w-]{1,64}$/, message: t('Use up to 64 letters, digits, hyphens and underscores.') },
            {
              message: t('A hook has this name already.'),
              validator: (_, name: string) => (taken.includes(name) ? Promise.reject(new Error()) : Promise.resolve()),
            },
          ]}
        >
          <Input autoFocus placeholder="large-amounts" />
        </Form.Item>
      )}
      <Form.Item name="event" label={t('Event')} extra={EVENTS[event].can}>
        <Select<HookEvent>
          virtual={false}
          options={Object.entries(EVENTS).map(([value, { title }]) => ({ value, label: `${title} · ${value}` }))}
          onChange={offerExample}
        />
      </Form.Item>
      {isOfTool(event) && (
        <Form.Item
          name="if"
          label={t('Only for calls that match')}
          extra={t('A rule such as tickets_* or tickets_open(total>100). Leave it empty for every call.')}
        >
          <Input maxLength={1000} spellCheck={false} />
        </Form.Item>
      )}
      <Form.Item name="kind" label={t('Kind')}>
        <Radio.Group aria-label={t('Kind')} options={Object.entries(FORMS).map(([value, label]) => ({ value, label }))} />
      </Form.Item>
      {kind === 'script' && (
        <Form.Item
          name="script"
          label={t('Code')}
          extra={t('A JavaScript module that runs in the sandbox. Its default export gets the event.')}
          rules={[{ required: true, whitespace: true, message: t('Write the script.') }]}
        >
          <CodeArea autoSize={{ minRows: 8, maxRows: 28 }} />
        </Form.Item>
      )}
      {kind === 'url' && (
        <>
          <Form.Item
            name="url"
            label={t('Address')}
            extra={
              hook?.url
                ? t('Only its start is shown. Leave it empty to keep it.')
                : t('Each event is posted here, signed. The JSON that comes back is the reply of the hook.')
            }
            rules={[
              { required: !hook?.url, pattern: /^https?:\/\/\S+$/, message: t('Give an address that starts with https://.') },
            ]}
          >
            <Input inputMode="url" placeholder={hook?.url ?? 'https://'} />
          </Form.Item>
          <Form.Item
            name="secret"
            label={t('Signing secret')}
            extra={hook?.url ? t('Leave it empty to keep it.') : t('Leave it empty to have one made.')}
            rules={[{ min: 16, max: 200, message: t('Use 16 to 200 characters.') }]}
          >
            <Input type="password" autoComplete="new-password" />
          </Form.Item>
        </>
      )}
      {kind === 'skill' && (
        <Form.Item
          name="skill"
          label={t('Skill to judge by')}
          extra={t('A model reads the skill and judges each event, which takes time and tokens.')}
          rules={[{ required: true, message: t('Choose a skill.') }]}
        >
          <Select
            showSearch
            loading={!skills.data}
            options={skills.data
              ?.filter(({ source }) => !owner.isOrg || source !== 'member')
              .map(({ name }) => ({ value: name }))}
          />
        </Form.Item>
      )}
      <Form.Item name="timeoutMs" label={t('Time limit, in milliseconds')}>
        <InputNumber min={1} max={60_000} precision={0} controls={false} placeholder={t('Default')} />
      </Form.Item>
      <Form.Item
        name="background"
        valuePropName="checked"
        extra={t('Nothing waits for it, so it can only observe and add context.')}
      >
        <Checkbox>{t('Run in the background')}</Checkbox>
      </Form.Item>
      <Form.Item name="enabled" valuePropName="checked" extra={t('You can save it and try it while it is off.')}>
        <Checkbox>{t('Switched on')}</Checkbox>
      </Form.Item>
    </SaveForm>
  );
}

import { Form, InputNumber } from 'antd';
import { ActionButton, Loaded, Section, api, useApi, useMe } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { t } from './text.ts';

interface Days {
  contentDays?: number | null;
  eventDays?: number | null;
}

const days = (name: keyof Days, label: string): ReactNode => (
  <Form.Item name={name} label={label}>
    <InputNumber min={1} max={36_500} precision={0} placeholder={t('Never')} suffix={t('days')} style={{ width: 180 }} />
  </Form.Item>
);

function Periods({ path, config }: { path: string; config: Days }): ReactNode {
  const [form] = Form.useForm<Days>();
  function save(): Promise<unknown> {
    const { contentDays, eventDays } = form.getFieldsValue();
    return api.request('PUT', path, {
      enabled: true,
      config: { ...config, contentDays: contentDays ?? undefined, eventDays: eventDays ?? undefined },
    });
  }
  return (
    <Form name="retention" form={form} className="form" layout="vertical" initialValues={config}>
      <div className="columns">
        {days('contentDays', t("Erase an idle session's content after"))}
        {days('eventDays', t('Delete it with its events after'))}
      </div>
      <ActionButton
        type="primary"
        run={save}
        confirm={t('Change the retention?')}
        consequence={t('Within the hour, sessions that have been idle for longer are erased for good.')}
        done={t('Saved')}
      >
        {t('Save')}
      </ActionButton>
    </Form>
  );
}

export function Retention(): ReactNode {
  const [{ base, can }, [applied, setApplied]] = [useMe(), useState<Record<string, number>>()];
  const path = `${base}/plugins/audit`;
  const plugin = useApi<{ config: Days }>(can('plugins.manage') ? path : undefined);
  return (
    <Section
      title={t('Retention')}
      description={t('It is applied every hour. With no period, everything is kept.')}
      actions={
        <ActionButton
          run={async () => setApplied(await api.request<Record<string, number>>('POST', `${base}/retention`))}
          confirm={t('Apply the retention now?')}
          consequence={t('Sessions that have been idle for longer than the saved periods are erased for good.')}
        >
          {t('Apply now')}
        </ActionButton>
      }
    >
      {can('plugins.manage') && <Loaded from={plugin}>{({ config }) => <Periods path={path} config={config} />}</Loaded>}
      {applied && <span role="status">{t('Sessions erased: {{erased}}. Deleted: {{deleted}}.', applied)}</span>}
    </Section>
  );
}

import { Form, Input, Select } from 'antd';
import { FormDialog, api, type Tone } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { NewProject, ShownProject } from '../projects.ts';
import { t } from './text.ts';

export const STATUS: Record<ShownProject['status'], [string, Tone]> = {
  planned: [t('Planned'), 'plain'],
  active: [t('Active'), 'accent'],
  at_risk: [t('At risk'), 'warn'],
  done: [t('Done'), 'good'],
  cancelled: [t('Cancelled'), 'plain'],
};
export const STATUSES = Object.entries(STATUS).map(([value, [label]]) => ({ value, label }));

export function ProjectDialog({ project, close }: { project?: ShownProject; close(): void }): ReactNode {
  function save(values: NewProject): Promise<unknown> {
    const body = { ...values, dueOn: values.dueOn || null };
    return project ? api.request('PATCH', `/api/projects/${project.number}`, body) : api.request('POST', '/api/projects', body);
  }

  return (
    <FormDialog<NewProject>
      title={project?.name ?? t('New project')}
      initial={project ?? { status: 'planned' }}
      save={save}
      close={close}
    >
      <Form.Item name="name" label={t('Name')} rules={[{ required: true, whitespace: true }]}>
        <Input maxLength={200} />
      </Form.Item>
      <Form.Item name="description" label={t('Description')}>
        <Input.TextArea rows={3} maxLength={4000} />
      </Form.Item>
      <div className="columns">
        <Form.Item name="status" label={t('Status')}>
          <Select options={STATUSES} />
        </Form.Item>
        <Form.Item name="dueOn" label={t('Due')}>
          <Input type="date" />
        </Form.Item>
      </div>
      <Form.Item name="statusNote" label={t('Where it stands')}>
        <Input maxLength={2000} />
      </Form.Item>
    </FormDialog>
  );
}

// Small pieces that several screens share.
import { MoreOutlined } from '@ant-design/icons';
import { Button, Dropdown, Form, Input, Select, type MenuProps } from 'antd';
import type { ReactNode } from 'react';
import { t } from './text.ts';

export const BY_LABEL = { optionFilterProp: 'label' };

type Item = NonNullable<MenuProps['items']>[number];

export function RowMenu({ name, items }: { name: string; items: (Item | false)[] }): ReactNode {
  const shown = items.filter((item) => item !== false);
  return (
    shown.length > 0 && (
      <Dropdown trigger={['click']} destroyOnHidden autoFocus menu={{ items: shown }}>
        <Button type="text" aria-label={t('Actions for {{name}}', { name })} icon={<MoreOutlined aria-hidden />} />
      </Dropdown>
    )
  );
}

export const NameField = ({ name = 'name', label = t('Name') }: { name?: string; label?: string }): ReactNode => (
  <Form.Item name={name} label={label} rules={[{ required: true, whitespace: true }]}>
    <Input maxLength={200} autoComplete="off" />
  </Form.Item>
);

export const EmailField = ({ label = t('Email address'), extra }: { label?: string; extra?: string }): ReactNode => (
  <Form.Item name="email" label={label} extra={extra} rules={[{ required: true }]}>
    <Input inputMode="email" maxLength={254} autoComplete="off" />
  </Form.Item>
);

const LANGUAGES = [
  { value: 'en', label: 'English' },
  { value: 'zh-CN', label: '简体中文' },
];
const ZONES = [...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])].map((value) => ({
  value,
  label: value.replaceAll('_', ' '),
}));

export const LocaleFields = (): ReactNode => (
  <div className="columns">
    <Form.Item name="language" label={t('Language')}>
      <Select options={LANGUAGES} labelRender={({ value }) => LANGUAGES[/^zh\b/i.test(String(value)) ? 1 : 0]!.label} />
    </Form.Item>
    <Form.Item name="timeZone" label={t('Time zone')}>
      <Select showSearch={BY_LABEL} options={ZONES} />
    </Form.Item>
  </div>
);

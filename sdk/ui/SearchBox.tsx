import { SearchOutlined } from '@ant-design/icons';
import { Input } from 'antd';
import type { ReactNode } from 'react';
import { t } from './words.ts';

interface Props {
  label?: string;
  value: string;
  onChange(value: string): void;
}

export const SearchBox = ({ label = t('Search'), value, onChange }: Props): ReactNode => (
  <Input
    className="filter"
    allowClear
    maxLength={254}
    prefix={<SearchOutlined aria-hidden />}
    aria-label={label}
    placeholder={label}
    value={value}
    onChange={({ target }) => onChange(target.value)}
  />
);

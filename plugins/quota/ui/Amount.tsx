import { Form, InputNumber, type FormItemProps, type InputNumberProps } from 'antd';
import type { ReactNode } from 'react';
import { t } from './text.ts';

const UNITS: Record<string, InputNumberProps> = {
  usd: { min: 0, prefix: '$' },
  tokens: { min: 0, precision: 0, step: 100_000 },
  turns: { min: 1, max: 100_000, precision: 0 },
};

type Props = Pick<FormItemProps, 'name' | 'label' | 'rules'> &
  Pick<InputNumberProps, 'placeholder' | 'disabled'> & { unit: 'usd' | 'tokens' | 'turns' };

/** A field that is emptied is left out of the form's values, since null has a meaning of its own in a quota. */
export const Amount = ({ unit, placeholder = t('No limit'), disabled, ...item }: Props): ReactNode => (
  <Form.Item {...item} normalize={(value: number | null) => value ?? undefined}>
    <InputNumber {...UNITS[unit]} placeholder={placeholder} disabled={disabled} style={{ width: '100%' }} />
  </Form.Item>
);

export const LIMITS = { usd: t('Cost a month'), tokens: t('Tokens a month'), turns: t('Replies at once') };

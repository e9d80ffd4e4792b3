import { Input } from 'antd';
import { useState, type ReactNode } from 'react';
import { Breakdown, type Group } from './Breakdown.tsx';
import { ByDay } from './ByDay.tsx';
import { t } from './text.ts';

export function Report({ path, groups }: { path: string; groups: Group[] }): ReactNode {
  const today = new Date().toISOString().slice(0, 10);
  const [range, setRange] = useState({ from: `${today.slice(0, 8)}01`, to: today });
  const [from, to] = [range.from, range.to].sort() as [string, string];
  const query = `${path}?from=${from}&to=${to}`;

  // While a year is being typed, the field holds days such as 0020-05-01.
  const field = (end: keyof typeof range, label: string): ReactNode => (
    <label className="stack" style={{ gap: 2 }}>
      <span className="muted small">{label}</span>
      <Input
        type="date"
        style={{ width: 150 }}
        defaultValue={range[end]}
        onChange={({ target: { value } }) => /^2\d{3}-/.test(value) && setRange({ ...range, [end]: value })}
      />
    </label>
  );

  return (
    <>
      <div className="row">
        {field('from', t('From'))}
        {field('to', t('To'))}
      </div>
      <ByDay query={query} from={from} to={to} />
      <Breakdown query={query} groups={groups} />
    </>
  );
}

import { Checkbox, Input, Select } from 'antd';
import type { ReactNode } from 'react';
import { useActors } from './members.ts';
import { t } from './text.ts';
import { TYPES, VERDICTS } from './words.tsx';

export type Wanted = Partial<Record<'member' | 'type' | 'tool' | 'verdict' | 'risk' | 'from' | 'to', string>>;

/** The days are the member's own, as the times in the list are. */
function timeOn(day: string | undefined, time: string, timeZone: string): string | undefined {
  if (!day || !/^[1-9]\d{3}-/.test(day)) return undefined;
  const zone = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' }).format(new Date(`${day}T${time}Z`));
  return `${day}T${time}${/[+-]\d\d:\d\d/.exec(zone)?.[0] ?? 'Z'}`;
}

export function queryOf({ from, to, tool, ...rest }: Wanted, timeZone: string): string {
  const all = { ...rest, tool: tool?.trim(), from: timeOn(from, '00:00:00', timeZone), to: timeOn(to, '23:59:59.999', timeZone) };
  return new URLSearchParams(Object.entries(all).filter((entry): entry is [string, string] => !!entry[1])).toString();
}

export function Filters({ wanted, seen, change }: { wanted: Wanted; seen: string[]; change(to: Wanted): void }): ReactNode {
  const field = (label: string, control: ReactNode): ReactNode => (
    <label>
      <span className="muted small">{label}</span>
      {control}
    </label>
  );
  const choice = (name: keyof Wanted, options: { value: string; label: string }[]): ReactNode => (
    <Select
      allowClear
      showSearch={{ optionFilterProp: ['label', 'value'] }}
      popupMatchSelectWidth={false}
      placeholder={t('Any')}
      options={options}
      value={wanted[name]}
      onChange={(value) => change({ ...wanted, [name]: value })}
    />
  );
  const typed = (name: keyof Wanted, type: string): ReactNode => (
    <Input
      type={type}
      maxLength={256}
      placeholder={t('Any')}
      value={wanted[name]}
      onChange={({ target }) => change({ ...wanted, [name]: target.value })}
    />
  );
  const types = [...new Set([...Object.keys(TYPES), ...seen])].map((value) => ({ value, label: TYPES[value] ?? value }));
  const verdicts = Object.entries(VERDICTS).map(([value, [label]]) => ({ value, label }));
  return (
    <div className="audit-filters" role="search">
      {field(t('Member'), choice('member', useActors().options))}
      {field(t('Event'), choice('type', types))}
      {field(t('Tool'), typed('tool', 'text'))}
      {field(t('Verdict'), choice('verdict', verdicts))}
      {field(t('From'), typed('from', 'date'))}
      {field(t('To'), typed('to', 'date'))}
      <Checkbox
        checked={!!wanted.risk}
        onChange={({ target }) => change({ ...wanted, risk: target.checked ? 'high' : undefined })}
      >
        {t('High risk only')}
      </Checkbox>
    </div>
  );
}

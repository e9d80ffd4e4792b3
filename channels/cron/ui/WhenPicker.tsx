import { Alert, Checkbox, Form, Input, InputNumber, Select } from 'antd';
import { useApi } from 'ffai-agent/sdk/ui';
import { useMemo, type ReactNode } from 'react';
import { t } from './text.ts';
import { WEEK, dayName, timeIn, whenOf, type Picked } from './timing.ts';

interface Props {
  picked: Picked;
  timeZone: string;
  /** The next runs, if the time is as it was saved. */
  known?: string[];
}

const optionsOf = (labels: Record<string, string>): { value: string; label: string }[] =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

const KINDS = optionsOf({
  days: t('On chosen days'),
  month: t('Monthly'),
  every: t('At an interval'),
  once: t('Once'),
  cron: t('Cron expression'),
});
const UNITS = optionsOf({ m: t('Minutes'), h: t('Hours'), d: t('Days') });
/** Not `required`, which would put an attribute on the group of days that a group may not have. */
const NEEDED = [
  {
    validator: (_: unknown, value: unknown) =>
      String(value ?? '').trim() ? Promise.resolve() : Promise.reject(new Error(t('Fill this in.'))),
  },
];

function Preview({ picked, timeZone, known }: Props): ReactNode {
  const when = whenOf(picked);
  const path = when && !known ? `/api/schedule-preview?${new URLSearchParams({ when, timeZone }).toString()}` : undefined;
  const { data } = useApi<{ nextRuns: string[]; problem?: string }>(path, { keepPreviousData: true });
  const times = known ?? (when ? data?.nextRuns : []);
  if (path && data?.problem) return <Alert className="next-runs-problem" type="warning" showIcon title={data.problem} />;
  return (
    <div className="next-runs small" role="status">
      <strong>{t('Next runs')}</strong>
      <ol>
        {times?.slice(0, 3).map((at) => (
          <li key={at}>{timeIn(timeZone, at)}</li>
        ))}
      </ol>
    </div>
  );
}

/** The fields `picked` and `timeZone` of the form around it. */
export function WhenPicker(props: Props): ReactNode {
  const { kind } = props.picked;
  const zones = useMemo(() => [...new Set([props.timeZone, 'UTC', ...Intl.supportedValuesOf('timeZone')])], []);
  const field = (name: keyof Picked, label: string, input: ReactNode, extra?: string): ReactNode => (
    <Form.Item key={name} name={['picked', name]} label={label} extra={extra} rules={NEEDED}>
      {input}
    </Form.Item>
  );
  return (
    <>
      <div className="columns">
        {field('kind', t('Repeats'), <Select options={KINDS} />)}
        <Form.Item name="timeZone" label={t('Time zone')}>
          <Select
            showSearch={{ optionFilterProp: 'label' }}
            options={zones.map((value) => ({ value, label: value.replaceAll('_', ' ') }))}
          />
        </Form.Item>
      </div>
      {kind === 'days' &&
        field(
          'days',
          t('Days of the week'),
          <Checkbox.Group options={WEEK.map((value) => ({ value, label: dayName(value) }))} />,
        )}
      <div className="columns">
        {kind === 'month' &&
          field(
            'date',
            t('Day of the month'),
            <InputNumber min={1} max={31} precision={0} style={{ width: '100%' }} />,
            props.picked.date > 28 ? t('A month without this day is left out.') : undefined,
          )}
        {(kind === 'days' || kind === 'month') && field('time', t('Time of day'), <Input type="time" />)}
        {kind === 'every' && field('count', t('Every'), <InputNumber min={1} precision={0} style={{ width: '100%' }} />)}
        {kind === 'every' && field('unit', t('Unit'), <Select options={UNITS} />)}
        {kind === 'once' && field('at', t('Date and time'), <Input type="datetime-local" />)}
        {kind === 'cron' &&
          field(
            'cron',
            t('Expression'),
            <Input className="mono" maxLength={200} />,
            t('Minute, hour, day, month and weekday, such as 0 9 * * 1-5.'),
          )}
      </div>
      <Preview {...props} />
    </>
  );
}

import { Radio } from 'antd';
import { Chart, Loaded, Section, formatNumber, formatUsd, locale, useAll } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { Csv, NOTHING, type Row } from './rows.tsx';
import { t } from './text.ts';

const DAY_MS = 86_400_000;
/** Over a longer range, days without usage are left out. */
const MOST_DAYS = 400;

const MEASURES = {
  cost: { label: t('Cost'), format: formatUsd, series: { costUsd: t('Cost') } },
  tokens: {
    label: t('Tokens'),
    format: formatNumber,
    series: { input: t('Input'), output: t('Output'), cacheRead: t('Cache read'), cacheWrite: t('Cache write') },
  },
  calls: { label: t('Calls'), format: formatNumber, series: { calls: t('Calls') } },
};

const days = new Intl.DateTimeFormat(locale, { month: 'short', day: 'numeric', timeZone: 'UTC' });

function everyDay(rows: Row[], from: string, to: string): Record<string, unknown>[] {
  const used = new Map(rows.map((row) => [Date.parse(row.day), row]));
  const length = (Date.parse(to) - Date.parse(from)) / DAY_MS + 1;
  const times = length > MOST_DAYS ? [...used.keys()] : Array.from({ length }, (_, index) => Date.parse(from) + index * DAY_MS);
  return times.map((time) => ({ ...used.get(time), day: days.format(time) }));
}

export function ByDay({ query, from, to }: Record<'query' | 'from' | 'to', string>): ReactNode {
  const [measure, setMeasure] = useState<keyof typeof MEASURES>('cost');
  const [path, { label, format, series }] = [`${query}&by=day`, MEASURES[measure]];
  const usage = useAll<Row>(path);
  const total = (usage.data ?? [])
    .flatMap((row) => Object.keys(series).map((key) => Number(row[key as keyof Row])))
    .reduce((a, b) => a + b, 0);
  return (
    <Section
      title={t('By day')}
      description={usage.data && t('{{total}} in all', { total: format(total) })}
      actions={
        <>
          <Radio.Group
            optionType="button"
            buttonStyle="solid"
            value={measure}
            options={Object.entries(MEASURES).map(([value, option]) => ({ value, label: option.label }))}
            onChange={({ target }) => setMeasure(target.value as typeof measure)}
          />
          <Csv path={path} />
        </>
      }
    >
      <Loaded from={usage}>
        {(rows) =>
          rows.length === 0 ? (
            NOTHING
          ) : (
            <Chart
              kind="bar"
              label={label}
              rows={everyDay(rows, from, to)}
              x="day"
              series={Object.entries(series).map(([key, name]) => ({ key, label: name }))}
              isStacked={measure === 'tokens'}
              format={format}
            />
          )
        }
      </Loaded>
    </Section>
  );
}

import type { ComponentContext } from '@a2ui/web_core/v0_9';
import type { DisplayField } from 'ffai-agent/sdk';
import { Chart, type ChartProps } from 'ffai-agent/sdk/ui';
import { use } from 'react';
import { z } from 'zod';
import { TitleContext } from './contexts.ts';
import { define, wordsOf } from './define.tsx';
import { Table, type Row } from './Table.tsx';

/** The server has checked these components. Their rows are read in place, since the renderer would copy what it binds. */
const CHECKED = z.object({}).passthrough();

const rowsOf = ({ componentModel, dataContext }: ComponentContext): Row[] =>
  dataContext.resolveDynamicValue(componentModel.properties.rows as { path: string });

export const DATA = [
  define({ name: 'Table', schema: CHECKED }, ({ context }) => (
    <Table
      title={use(TitleContext)}
      columns={context.componentModel.properties.columns as DisplayField[]}
      rows={rowsOf(context)}
    />
  )),
  define({ name: 'Chart', schema: CHECKED }, ({ context }) => {
    const { kind, label, x, series, stacked } = context.componentModel.properties as Pick<ChartProps, 'kind' | 'label' | 'x'> & {
      series: DisplayField[];
      stacked?: boolean;
    };
    const numbersOf = (row: Row): Row =>
      Object.fromEntries(series.map(({ field }) => [field, typeof row[field] === 'number' ? row[field] : null]));
    return (
      <div className="display-wide">
        {label !== use(TitleContext) && <span className="muted small">{label}</span>}
        <Chart
          {...{ kind, label, x }}
          rows={rowsOf(context).map((row) => ({ [x]: wordsOf(row[x]), ...numbersOf(row) }))}
          series={series.map(({ field, label: name = field }) => ({ key: field, label: name }))}
          isStacked={stacked}
        />
      </div>
    );
  }),
];

import type { ReactNode } from 'react';
import { Area, Bar, CartesianGrid, ComposedChart, Legend, Line, Pie, PieChart, Tooltip, XAxis, YAxis } from 'recharts';
import type { ChartProps } from './Chart.tsx';
import { formatNumber } from './format.ts';

const COLOURS = ['#6366f1', '#14a38b', '#e08a1e', '#d6558e', '#3b9ae1', '#8b9a2b', '#a068d8', '#7d8799'];
const AXIS = { stroke: 'var(--line)', tick: { fill: 'var(--muted)', fontSize: 12 }, tickLine: false };
const SIZE = { responsive: true, width: '100%', height: '100%' } as const;

const colourAt = (index: number): string => COLOURS[index % COLOURS.length]!;

export default function Plot({ kind, label, rows, x, series, isStacked, format = formatNumber }: ChartProps): ReactNode {
  // Fields are read by function, since the library would take a dot in a name for a path.
  const field = (key: string) => (row: Record<string, unknown>) => row[key];
  const tooltip = (
    <Tooltip
      formatter={(value) => format(Number(value))}
      cursor={{ fill: 'var(--hover)', stroke: 'var(--line)' }}
      contentStyle={{ background: 'var(--raised)', border: '1px solid var(--line)', borderRadius: 8 }}
      itemStyle={{ color: 'var(--text)' }}
    />
  );
  const legend = (
    <Legend
      iconType="circle"
      iconSize={8}
      itemSorter={null}
      formatter={(name: string) => <span className="muted">{name}</span>}
    />
  );
  if (kind === 'pie') {
    const slices = rows.map((row, index) => ({ name: String(row[x]), value: row[series[0]!.key], fill: colourAt(index) }));
    return (
      <PieChart {...SIZE} title={label}>
        <Pie
          data={slices}
          dataKey="value"
          innerRadius="50%"
          stroke="var(--surface)"
          isAnimationActive={false}
          rootTabIndex={-1}
        />
        {tooltip}
        {legend}
      </PieChart>
    );
  }
  return (
    <ComposedChart {...SIZE} title={label} data={[...rows]} margin={{ top: 8, right: 8, bottom: 0, left: 0 }}>
      <CartesianGrid vertical={false} stroke="var(--line)" />
      <XAxis {...AXIS} dataKey={field(x)} />
      <YAxis {...AXIS} axisLine={false} width="auto" tickFormatter={format} />
      {tooltip}
      {series.length > 1 && legend}
      {series.map(({ key, label: name }, index) => {
        const [colour, shared] = [colourAt(index), { name, dataKey: field(key), isAnimationActive: false }];
        const stackId = isStacked ? 'all' : undefined;
        if (kind === 'bar')
          return (
            <Bar key={key} {...shared} stackId={stackId} fill={colour} maxBarSize={48} radius={isStacked ? 0 : [4, 4, 0, 0]} />
          );
        if (kind === 'area')
          return <Area key={key} {...shared} stackId={stackId} stroke={colour} fill={colour} fillOpacity={0.2} />;
        return <Line key={key} {...shared} stroke={colour} strokeWidth={2} dot={rows.length < 30} />;
      })}
    </ComposedChart>
  );
}

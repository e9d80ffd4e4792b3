import { Suspense, lazy, type ReactNode } from 'react';

export interface ChartProps {
  kind: 'bar' | 'line' | 'area' | 'pie';
  /** What it shows, for screen readers. */
  label: string;
  rows: readonly Record<string, unknown>[];
  /** The field that names each row. */
  x: string;
  /** The fields that hold its numbers. A pie shows the first. */
  series: readonly { key: string; label: string }[];
  isStacked?: boolean;
  format?(value: number): string;
}

const Plot = lazy(() => import('./Plot.tsx'));

export const Chart = (props: ChartProps): ReactNode => (
  <figure className="chart" aria-label={props.label}>
    <Suspense>
      <Plot {...props} />
    </Suspense>
  </figure>
);

// What the member is shown beside a tool's result. Its words are those of the plugin's page, in the member's language.
import type { Display } from 'ffai-agent/sdk';
import type { ShownProject } from './projects.ts';

const STATUS = { planned: 'Planned', active: 'Active', at_risk: 'At risk', done: 'Done', cancelled: 'Cancelled' };

export function tableOf(projects: readonly ShownProject[], t: (text: string) => string): Display {
  const rows = projects.map(({ number, name, status, owner, dueOn }) => ({
    number,
    name,
    status: t(STATUS[status]),
    owner: owner.name,
    dueOn,
  }));
  const labels = { number: 'No.', name: 'Name', status: 'Status', owner: 'Owner', dueOn: 'Due' };
  const counts = Object.values(STATUS)
    .map((status) => ({ status: t(status), count: rows.filter((row) => row.status === t(status)).length }))
    .filter(({ count }) => count > 0);
  const chart = {
    kind: 'pie',
    label: t('Status'),
    x: 'status',
    series: [{ field: 'count', label: t('Projects') }],
    rows: counts,
  } as const;
  return {
    title: t('Projects'),
    chart: counts.length > 1 ? chart : undefined,
    table: { columns: Object.entries(labels).map(([field, label]) => ({ field, label: t(label) })), rows },
  };
}

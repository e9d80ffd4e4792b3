import { Alert } from 'antd';
import { Badge, DataTable, Figure, formatNumber, reloadAll, type Tone } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from './text.ts';

export interface Report {
  applied: boolean;
  added: { row: number; email: string; name?: string; roles?: string[]; department?: string }[];
  changed: { row: number; email: string; fields: string[] }[];
  unchanged: number;
  newDepartments: string[];
  ignoredColumns: string[];
  errors: { row: number; message: string }[];
}

interface Line {
  row: number;
  label: string;
  tone: Tone;
  parts: (string | undefined)[];
}

const FIELDS: Record<string, string> = {
  name: t('name'),
  roles: t('roles'),
  department: t('department'),
  language: t('language'),
  timeZone: t('time zone'),
  externalId: t('external id'),
};

const linesOf = ({ errors, changed, added }: Report): Line[] => [
  ...errors.map(({ row, message }): Line => ({ row, label: t('Error'), tone: 'bad', parts: [message] })),
  ...changed.map(({ row, email, fields }): Line => ({
    row,
    label: t('Changed'),
    tone: 'warn',
    parts: [email, fields.map((field) => FIELDS[field] ?? field).join(', ')],
  })),
  ...added.map(({ row, email, name, roles, department }): Line => ({
    row,
    label: t('New'),
    tone: 'good',
    parts: [name, email, roles?.join(', '), department],
  })),
];

const textOf = ({ parts }: Line): string => parts.filter(Boolean).join(' · ');

export function ReportView({ report }: { report: Report }): ReactNode {
  const { applied, added, changed, unchanged, errors, newDepartments, ignoredColumns } = report;
  return (
    <>
      {applied ? (
        <Alert type="success" showIcon title={t('Imported. New members are listed as invited, and get no mail.')} />
      ) : errors.length > 0 ? (
        <Alert
          type="error"
          showIcon
          title={t('Nothing can be imported while a row has an error. Correct the file and choose it again.')}
        />
      ) : (
        <Alert type="info" showIcon title={t('This is a preview. Nothing has changed yet.')} />
      )}
      <div className="figures">
        <Figure label={t('New')}>{formatNumber(added.length)}</Figure>
        <Figure label={t('Changed')}>{formatNumber(changed.length)}</Figure>
        <Figure label={t('Unchanged')}>{formatNumber(unchanged)}</Figure>
        <Figure label={t('Errors')}>{formatNumber(errors.length)}</Figure>
      </div>
      {newDepartments.length > 0 && <div>{t('New departments: {{names}}', { names: newDepartments.join(', ') })}</div>}
      {ignoredColumns.length > 0 && <div>{t('Columns that are not read: {{names}}', { names: ignoredColumns.join(', ') })}</div>}
      <DataTable<Line>
        from={{ data: linesOf(report), reload: reloadAll }}
        rowKey="row"
        empty={null}
        textOf={textOf}
        columns={[
          { title: t('Row'), dataIndex: 'row', width: 64 },
          { title: t('Result'), width: 100, render: (_, { label, tone }) => <Badge tone={tone}>{label}</Badge> },
          { title: t('Details'), render: (_, line) => <span className="plain-text">{textOf(line)}</span> },
        ]}
      />
    </>
  );
}

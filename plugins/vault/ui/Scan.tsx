import { CheckOutlined } from '@ant-design/icons';
import { Badge, DataTable, Empty, Section, useApi, type Tone } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { placeOf } from './data.ts';
import { t } from './text.ts';

interface Finding {
  kind: 'plain' | 'missing' | 'weak' | 'unused';
  plugin?: string;
  field?: string;
  secret?: string;
}

const KINDS: Record<Finding['kind'], [label: string, advice: string, Tone]> = {
  plain: [t('In plain text'), t('Store it as a secret, and name that in the setting.'), 'bad'],
  missing: [t('Missing'), t('Add the secret, or change the setting that names it.'), 'bad'],
  weak: [t('Weak'), t('It is short, repetitive or holds a common word. Replace it if you can.'), 'warn'],
  unused: [t('Unused'), t("No plugin's settings name it."), 'plain'],
};

const whereOf = (finding: Finding): string => [finding.secret, finding.plugin && placeOf(finding)].filter(Boolean).join(' · ');

export function Scan({ base }: { base: string }): ReactNode {
  const scan = useApi<{ findings: Finding[] }>(`${base}/secret-scan`);
  return (
    <Section title={t('Scan')} description={t('Credentials that are in plain text, missing, weak or unused.')}>
      <DataTable<Finding>
        from={{ ...scan, data: scan.data?.findings }}
        rowKey={(finding) => `${finding.kind} ${whereOf(finding)}`}
        empty={<Empty icon={<CheckOutlined />} title={t('Nothing was found')} />}
        columns={[
          { title: t('Finding'), width: 130, render: (_, { kind }) => <Badge tone={KINDS[kind][2]}>{KINDS[kind][0]}</Badge> },
          {
            title: t('Where'),
            render: (_, finding) => (
              <>
                <code className="plain-text">{whereOf(finding)}</code>
                <div className="muted">{KINDS[finding.kind][1]}</div>
              </>
            ),
          },
        ]}
      />
    </Section>
  );
}

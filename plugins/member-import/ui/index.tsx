import { UploadOutlined } from '@ant-design/icons';
import { Button, Select, Upload } from 'antd';
import { ActionButton, Failure, Page, Section, Waiting, api, download, useMe, type Pages } from 'ffai-agent/sdk/ui';
import { useRef, useState, type ReactNode } from 'react';
import { ReportView, type Report } from './ReportView.tsx';
import { t } from './text.ts';

const TEMPLATE = 'email,name,roles,department,language,time zone,external id\r\n';
const CHARSETS = Object.entries({
  'utf-8': 'Unicode (UTF-8, UTF-16)',
  gbk: t('Simplified Chinese (GBK)'),
  big5: t('Traditional Chinese (Big5)'),
  shift_jis: t('Japanese (Shift JIS)'),
  'windows-1252': t('Western European (Windows)'),
}).map(([value, label]) => ({ value, label }));

function Import(): ReactNode {
  const { base } = useMe();
  const [file, setFile] = useState<{ name: string; content: Blob }>();
  const [charset, setCharset] = useState('utf-8');
  const [{ report, error }, setOutcome] = useState<{ report?: Report; error?: unknown }>({});
  const checks = useRef(0);
  const send = (content: Blob, query: string): Promise<Report> => api.request('POST', `${base}/member-imports?${query}`, content);

  async function check(name: string, source: Blob, as: string): Promise<void> {
    const mine = ++checks.current;
    setOutcome({});
    setCharset(as);
    // A copy, so that what is applied is what was checked even if the file is saved again meanwhile.
    const content = new Blob([await source.arrayBuffer()], { type: 'text/csv' });
    setFile({ name, content });
    const outcome = await send(content, `dryRun=true&charset=${as}`).then(
      (checked) => ({ report: checked }),
      (failure: unknown) => ({ error: failure }),
    );
    if (mine === checks.current) setOutcome(outcome);
  }

  const mayApply = report && !report.applied && report.errors.length === 0 && report.added.length + report.changed.length > 0;
  return (
    <Page
      title={t('Import members')}
      description={t('Add and change members from a CSV file. You see what would change before anything does.')}
      actions={<Button onClick={() => download('members.csv', 'text/csv', TEMPLATE)}>{t('Download a template')}</Button>}
    >
      <Section
        title={t('File')}
        description={t(
          'Only the column "email" is required. The others are name, roles, department (such as Sales > North), language, time zone and external id. A known address changes that member, and an empty cell changes nothing.',
        )}
      >
        <div className="row">
          <Upload
            accept=".csv,.tsv,.txt"
            showUploadList={false}
            beforeUpload={(chosen) => (void check(chosen.name, chosen, charset), false)}
          >
            <Button type={file ? 'default' : 'primary'} icon={<UploadOutlined aria-hidden />}>
              {t('Choose a CSV file')}
            </Button>
          </Upload>
          <Select
            aria-label={t('Encoding')}
            popupMatchSelectWidth={false}
            options={CHARSETS}
            value={charset}
            onChange={(as: string) => (file ? void check(file.name, file.content, as) : setCharset(as))}
          />
        </div>
      </Section>
      {file && (
        <Section
          title={file.name}
          actions={
            mayApply && (
              <ActionButton
                type="primary"
                run={async () => setOutcome({ report: await send(file.content, `charset=${charset}`) })}
              >
                {t('Apply the import')}
              </ActionButton>
            )
          }
        >
          {report ? <ReportView report={report} /> : error ? <Failure error={error} /> : <Waiting />}
        </Section>
      )}
    </Page>
  );
}

export default { import: Import } satisfies Pages;

import { Select } from 'antd';
import { Code, Loaded, Markdown, Section, useApi } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { t } from './text.ts';

export function SkillText({ path, files }: { path: string; files: string[] }): ReactNode {
  const [file, setFile] = useState('');
  const read = useApi<{ text: string }>(`${path}/text${file && `?file=${encodeURIComponent(file)}`}`);
  const options = [{ value: '', label: 'SKILL.md' }, ...files.map((value) => ({ value, label: value }))];
  return (
    <Section
      title={t('Instructions')}
      actions={
        files.length > 0 && (
          <Select aria-label={t('File')} style={{ width: 240 }} value={file} options={options} onChange={setFile} />
        )
      }
    >
      <Loaded from={read}>
        {({ text }) => (!file || file.endsWith('.md') ? <Markdown key={file} text={text} /> : <Code title={file} text={text} />)}
      </Loaded>
    </Section>
  );
}

import { Alert } from 'antd';
import { DropZone, api, explain, reloadAll } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { t } from './text.ts';
import { Warnings } from './Warnings.tsx';

const MOST_BYTES = 25 * 1024 ** 2;

interface Saved {
  name: string;
  version: number;
  warnings: string[];
}

export function SkillUpload({ path }: { path: string }): ReactNode {
  const [{ isBusy, saved, problem }, setState] = useState<{ isBusy?: boolean; saved?: Saved; problem?: string }>({});

  async function send(file: File): Promise<void> {
    setState({ isBusy: true });
    try {
      if (file.size > MOST_BYTES) throw new Error(t('The file is over 25 MB.'));
      setState({ saved: await api.request<Saved>('POST', path, new Blob([file], { type: 'application/octet-stream' })) });
    } catch (error) {
      return setState({ problem: `${file.name}: ${explain(error)}` });
    }
    await reloadAll();
  }

  const title = saved && t('{{name}} is saved as version {{version}}.', { ...saved });
  return (
    <div className="stack">
      <DropZone
        verb={t('Upload a skill')}
        note={t('Or drop a SKILL.md or a zip here. One with the same name becomes the next version.')}
        isBusy={isBusy}
        take={([file]) => void send(file!)}
      />
      {problem && <Alert type="error" showIcon title={problem} />}
      {title &&
        (saved.warnings.length > 0 ? (
          <Warnings title={title} lines={saved.warnings} />
        ) : (
          <Alert type="success" showIcon title={title} />
        ))}
    </div>
  );
}

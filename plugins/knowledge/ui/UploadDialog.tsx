import { Button, Form, Modal, Select } from 'antd';
import { Badge, SaveForm, api, explain, formatBytes, type Tone } from 'ffai-agent/sdk/ui';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { Audience } from './audience.ts';
import { AudienceFields } from './AudienceFields.tsx';
import { t } from './text.ts';

const MOST_BYTES = 25 * 1024 ** 2;
const CHARSETS = ['GBK', 'Big5', 'Shift_JIS', 'EUC-KR', 'Windows-1252'];

const STATES = {
  waiting: ['plain', t('Waiting')],
  sending: ['accent', t('Uploading and reading…')],
  stored: ['good', t('Added')],
  partial: ['warn', t('Added in part')],
  failed: ['bad', t('Failed')],
} satisfies Record<string, [Tone, string]>;

interface Progress {
  state: keyof typeof STATES;
  notes?: string[];
}

type Values = Audience & { charset?: string };

async function upload(path: string, file: File, values: Values): Promise<Progress> {
  if (file.size > MOST_BYTES) return { state: 'failed', notes: [t('The file is over 25 MB.')] };
  const given = Object.entries({ name: file.name, ...values }).map(([key, value]) => [key, String(value ?? '')]);
  const query = new URLSearchParams(given.filter(([, value]) => value));
  try {
    const body = new Blob([file], { type: 'application/octet-stream' });
    const { warnings } = await api.request<{ warnings?: string[] }>('POST', `${path}?${query}`, body);
    return { state: warnings ? 'partial' : 'stored', notes: warnings };
  } catch (error) {
    return { state: 'failed', notes: [explain(error)] };
  }
}

/** Files go one at a time, as the server reads them. Closing it stops those that have not begun. */
export function UploadDialog({ path, files, close }: { path: string; files: File[]; close(): void }): ReactNode {
  const [progress, setProgress] = useState(() => files.map((): Progress => ({ state: 'waiting' })));
  const isOpen = useRef(true);
  useEffect(() => ((isOpen.current = true), () => void (isOpen.current = false)), []);
  const countOf = (...states: Progress['state'][]): number => progress.filter(({ state }) => states.includes(state)).length;
  const [added, isSending] = [countOf('stored', 'partial'), countOf('sending') > 0];

  async function send(values: Values): Promise<void> {
    for (const [index, file] of files.entries()) {
      if (!isOpen.current || !['waiting', 'failed'].includes(progress[index]!.state)) continue;
      setProgress((all) => all.with(index, { state: 'sending' }));
      const outcome = await upload(path, file, values);
      setProgress((all) => all.with(index, outcome));
    }
  }

  const list = (
    <>
      <ul className="uploads">
        {progress.map(({ state, notes }, index) => (
          <li key={index}>
            <div className="row">
              <span className="grow clipped">{files[index]!.name}</span>
              <span className="muted small">{formatBytes(files[index]!.size)}</span>
              <Badge tone={STATES[state][0]}>{STATES[state][1]}</Badge>
            </div>
            {notes && <div className="muted small plain-text">{notes.join('\n')}</div>}
          </li>
        ))}
      </ul>
      {isSending && <progress aria-label={t('Progress')} max={files.length} value={added + countOf('failed')} />}
    </>
  );
  const isFinished = added === files.length;
  const finish = (
    <Button type="primary" autoFocus onClick={close}>
      {t('Close')}
    </Button>
  );
  return (
    <Modal
      open
      title={t('Add documents')}
      width={600}
      footer={isFinished ? finish : null}
      mask={{ closable: false }}
      onCancel={close}
    >
      <p role="status" className="muted">
        {t('{{added}} of {{all}} added', { added, all: files.length })}
      </p>
      {list}
      {!isFinished && (
        <SaveForm<Values>
          verb={countOf('failed') > 0 && !isSending ? t('Try again') : t('Upload')}
          done=""
          save={send}
          extra={<Button onClick={close}>{countOf('waiting') > 0 ? t('Cancel') : t('Close')}</Button>}
        >
          <AudienceFields />
          {files.some(({ name }) => /\.(txt|md|markdown|html?|[ct]sv)$/i.test(name)) && (
            <Form.Item name="charset" label={t('Encoding of text files')}>
              <Select allowClear placeholder="UTF-8" options={CHARSETS.map((value) => ({ value }))} />
            </Form.Item>
          )}
        </SaveForm>
      )}
    </Modal>
  );
}

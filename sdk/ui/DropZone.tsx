import { UploadOutlined } from '@ant-design/icons';
import { Button, Upload } from 'antd';
import type { ReactNode } from 'react';

interface Props {
  /** The words on its button. */
  verb: string;
  /** What may be dropped. */
  note: string;
  accept?: string;
  multiple?: boolean;
  isBusy?: boolean;
  take(files: File[]): void;
}

export const DropZone = ({ verb, note, isBusy, take, ...upload }: Props): ReactNode => (
  <Upload.Dragger
    {...upload}
    hasControlInside
    showUploadList={false}
    beforeUpload={(file, all) => (file === all[0] && take(all), Upload.LIST_IGNORE)}
  >
    <div className="stack">
      <Button className="centred" loading={isBusy} icon={<UploadOutlined aria-hidden />}>
        {verb}
      </Button>
      <span className="muted">{note}</span>
    </div>
  </Upload.Dragger>
);

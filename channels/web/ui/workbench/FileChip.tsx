import { CloseOutlined, FileTextOutlined, LoadingOutlined } from '@ant-design/icons';
import { IconButton, formatBytes } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from '../text.ts';

interface Props {
  /** Absent while it is uploaded. */
  id?: string;
  name: string;
  mediaType?: string;
  size: number;
  remove?(): void;
}

export const FileChip = ({ id, name, mediaType, size, remove }: Props): ReactNode => (
  <span className="file">
    {id && mediaType?.startsWith('image/') ? (
      <img src={`/api/files/${id}`} alt="" loading="lazy" />
    ) : id ? (
      <FileTextOutlined aria-hidden />
    ) : (
      <LoadingOutlined aria-label={t('Uploading')} />
    )}
    <a className="grow" href={id && `/api/files/${id}`} download={name}>
      <span className="clipped">{name}</span>
      <span className="muted small">{formatBytes(size)}</span>
    </a>
    {remove && <IconButton size="small" label={t('Remove {{name}}', { name })} icon={<CloseOutlined />} onClick={remove} />}
  </span>
);

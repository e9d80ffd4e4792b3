import type { ReactNode } from 'react';
import type { Said } from './exchanges.ts';
import { FileChip } from './FileChip.tsx';

/** The files that a call made. An image opens at its full size. */
export const GivenFiles = ({ files }: Pick<Said, 'files'>): ReactNode => (
  <div className="row given">
    {files.map((file) =>
      file.mediaType.startsWith('image/') ? (
        <a key={file.id} href={`/api/files/${file.id}`} target="_blank" rel="noreferrer">
          <img src={`/api/files/${file.id}`} alt={file.name} loading="lazy" />
        </a>
      ) : (
        <FileChip key={file.id} {...file} />
      ),
    )}
  </div>
);

import { RightOutlined } from '@ant-design/icons';
import type { ReactNode } from 'react';
import './knowledge.css';
import { t } from './text.ts';

export interface Passage {
  document: string;
  place: string;
  text: string;
}

export const Citations = ({ passages, isOpen }: { passages: Passage[]; isOpen?: boolean }): ReactNode =>
  passages.length === 0 ? (
    <p className="citations muted">{t('No passage matches.')}</p>
  ) : (
    <ol className="citations" aria-label={t('Sources')}>
      {passages.map(({ document, place, text }, index) => (
        <li key={index}>
          <details open={isOpen}>
            <summary>
              <span className="citation-number">{index + 1}</span>
              <span className="citation-source">
                {document} <span className="muted">{place}</span>
              </span>
              <RightOutlined aria-hidden />
            </summary>
            <blockquote className="plain-text">{text}</blockquote>
          </details>
        </li>
      ))}
    </ol>
  );

import { CheckOutlined, CopyOutlined } from '@ant-design/icons';
import copy from 'antd/es/_util/copy';
import { Suspense, lazy, useState, type ReactNode } from 'react';
import { IconButton } from './actions.tsx';
import { t } from './words.ts';

const Highlighted = lazy(() => import('./markdown/Highlighted.tsx'));
/** Colouring more than this would hold the page up. */
const MOST_COLOURED = 6000;

export function CopyButton({ text, label = t('Copy') }: { text: string; label?: string }): ReactNode {
  const [isCopied, setCopied] = useState(false);
  const done = (): void => (setCopied(true), void setTimeout(setCopied, 1500, false));
  return (
    <IconButton
      size="small"
      label={isCopied ? t('Copied') : label}
      icon={isCopied ? <CheckOutlined /> : <CopyOutlined />}
      onClick={() => void copy(text).then(done)}
    />
  );
}

export const Code = ({
  text,
  language,
  title = language,
  isGrowing,
}: {
  text: string;
  language?: string;
  title?: string;
  isGrowing?: boolean;
}): ReactNode => (
  <div className="code">
    <div className="code-head">
      <span>{title}</span>
      <CopyButton text={text} />
    </div>
    <pre tabIndex={0}>
      <code>
        {language && !isGrowing && text.length <= MOST_COLOURED ? (
          <Suspense fallback={text}>
            <Highlighted text={text} language={language} />
          </Suspense>
        ) : (
          text
        )}
      </code>
    </pre>
  </div>
);

export const Json = ({ value, title = '' }: { value: unknown; title?: string }): ReactNode => (
  <Code text={JSON.stringify(value, null, 2) ?? ''} language="json" title={title} />
);

import { ArrowLeftOutlined } from '@ant-design/icons';
import type { ReactNode } from 'react';

/** Put it anywhere in a `Page`: it is shown above the title. */
export const BackLink = ({ href, children }: { href: string; children: string }): ReactNode => (
  <a href={href} style={{ order: -1, alignSelf: 'flex-start', marginBottom: -8 }}>
    <ArrowLeftOutlined aria-hidden /> {children}
  </a>
);

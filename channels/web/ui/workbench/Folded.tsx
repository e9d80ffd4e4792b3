import { RightOutlined } from '@ant-design/icons';
import { useState, type ReactNode } from 'react';

/** What is inside is drawn only while it is open. */
export function Folded({
  className,
  icon,
  summary,
  children,
}: {
  className: string;
  icon: ReactNode;
  summary: ReactNode;
  children: ReactNode;
}): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details className={`fold ${className}`} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <span className="fold-icon" aria-hidden>
          {icon}
        </span>
        {summary}
        <RightOutlined className="fold-arrow" aria-hidden />
      </summary>
      {isOpen && <div className="stack">{children}</div>}
    </details>
  );
}

import { Alert, Button, Skeleton } from 'antd';
import type { ReactNode } from 'react';
import type { Loading } from './api.ts';
import { explain } from './errors.ts';
import { t } from './words.ts';

interface Headed {
  title: string;
  description?: ReactNode;
  /** Buttons beside the title. */
  actions?: ReactNode;
  children?: ReactNode;
}

const Head = ({ title, description, actions, as: Title }: Headed & { as: 'h1' | 'h2' }): ReactNode => (
  <div className="head">
    <div>
      <Title>{title}</Title>
      {description && <p className="muted">{description}</p>}
    </div>
    {actions && <div className="row">{actions}</div>}
  </div>
);

export const Page = ({ children, ...head }: Headed): ReactNode => (
  <div className="page">
    <Head {...head} as="h1" />
    {children}
  </div>
);

export const Section = ({ children, ...head }: Headed): ReactNode => (
  <section className="section">
    <Head {...head} as="h2" />
    {children}
  </section>
);

/** Says what would be here, and how to get it. */
export const Empty = ({ title, icon, children }: { title: string; icon?: ReactNode; children?: ReactNode }): ReactNode => (
  <div className="empty">
    {icon && <span aria-hidden>{icon}</span>}
    <strong>{title}</strong>
    {children && <div className="muted">{children}</div>}
  </div>
);

export const Failure = ({ error, retry }: { error: unknown; retry?: () => unknown }): ReactNode => (
  <Alert
    type="error"
    showIcon
    title={explain(error)}
    action={
      retry && (
        <Button size="small" onClick={() => void retry()}>
          {t('Try again')}
        </Button>
      )
    }
  />
);

export const Waiting = (): ReactNode => (
  <div role="status" aria-label={t('Loading')} className="waiting">
    <div aria-hidden>
      <Skeleton active title={false} paragraph={{ rows: 3 }} />
    </div>
  </div>
);

/** Shows the wait, the failure or the data. */
export function Loaded<T>({ from, children }: { from: Loading<T>; children(data: T): ReactNode }): ReactNode {
  if (from.data !== undefined) return children(from.data);
  return from.error ? <Failure error={from.error} retry={from.reload} /> : <Waiting />;
}

export type Tone = 'plain' | 'good' | 'warn' | 'bad' | 'accent';

export const Badge = ({ tone = 'plain', children }: { tone?: Tone; children: ReactNode }): ReactNode => (
  <span className={`badge ${tone}`}>{children}</span>
);

/** A figure with its name. Put several in `<div className="figures">`. */
export const Figure = ({ label, children }: { label: string; children: ReactNode }): ReactNode => (
  <div className="figure">
    <span className="muted">{label}</span>
    <strong>{children}</strong>
  </div>
);

import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { t } from '../text.ts';

/** In place of the composer, since only its parent speaks to a sub-agent. */
export const ChildFoot = ({ parent }: { parent: string }): ReactNode => (
  <p className="muted child-foot">
    {t("This is a sub-agent's transcript.")} <Link href={`/s/${parent}`}>{t('Back to the agent that started it')}</Link>
  </p>
);

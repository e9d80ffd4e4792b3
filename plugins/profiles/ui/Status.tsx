import { Badge, useApi } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { CLEARANCE, type Profile } from './profiles.ts';
import { t } from './text.ts';

export function Status({ profile: { unavailable, needsClearance } }: { profile: Profile }): ReactNode {
  const isCleared = useApi<{ cleared: boolean }>(CLEARANCE).data?.cleared;
  if (!unavailable) return <Badge tone="good">{t('Available')}</Badge>;
  return <Badge tone="warn">{needsClearance && isCleared === false ? t('Needs clearance') : t('Unavailable')}</Badge>;
}

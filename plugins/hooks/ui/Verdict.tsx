import { Badge, type Tone } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { Run } from './hook.ts';
import { t } from './text.ts';

const DECISIONS: Record<NonNullable<Run['decision']>, [Tone, string]> = {
  allow: ['good', t('Passed')],
  ask: ['accent', t('Asked to confirm')],
  deny: ['warn', t('Denied')],
};

export function Verdict({ decision = 'allow', error }: Pick<Run, 'decision' | 'error'>): ReactNode {
  const [tone, words] = error === undefined ? DECISIONS[decision] : (['bad', t('Failed')] as const);
  return (
    <span className="plain-text">
      <Badge tone={tone}>{words}</Badge> {error}
    </span>
  );
}

import { Button } from 'antd';
import type { StepProps } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { InviteForm } from './InviteForm.tsx';
import { Sent, useOutcomes } from './Sent.tsx';
import { t } from './text.ts';

export function PeopleStep({ next }: StepProps): ReactNode {
  const [outcomes, report] = useOutcomes();
  return (
    <div className="stack">
      <InviteForm report={report} />
      <Sent outcomes={outcomes} />
      <Button type={outcomes.some(({ problem }) => !problem) ? 'primary' : 'default'} onClick={next}>
        {t('Finish')}
      </Button>
    </div>
  );
}

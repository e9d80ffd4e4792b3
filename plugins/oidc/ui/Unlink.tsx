import { ActionButton, MemberSelect, Section, api, useMe } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { t } from './text.ts';

export function Unlink(): ReactNode {
  const [{ base }, [member, setMember]] = [useMe(), useState<string>()];
  return (
    <Section title={t('Unlink a work account')} description={t('For a member whose account at the provider has been replaced.')}>
      <div className="row">
        <MemberSelect className="filter grow" aria-label={t('Member')} value={member} onChange={setMember} />
        <ActionButton
          danger
          disabled={!member}
          confirm={t("Unlink this member's work account?")}
          consequence={t('They stay a member, and another account can then be linked.')}
          done={t('Unlinked')}
          run={() => api.request('DELETE', `${base}/members/${member}/oidc`).then(() => setMember(undefined))}
        >
          {t('Unlink')}
        </ActionButton>
      </div>
    </Section>
  );
}

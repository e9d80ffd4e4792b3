import { SaveForm, api, useMe, type StepProps } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { EmailField, NameField } from './parts.tsx';
import { t } from './text.ts';

type Values = Record<'org' | 'name' | 'email', string>;

export function SetupStep({ next }: StepProps): ReactNode {
  const { org, member, base, can } = useMe();
  // The first run makes up a name and an address, which nobody should have to delete first.
  const isMadeUp = member.email === 'admin@localhost';

  async function save({ org: name, ...founder }: Values): Promise<void> {
    await api.request('PATCH', base, { name });
    await api.request('PATCH', founder.email ? `${base}/members/${member.id}` : '/api/me', founder);
  }

  return (
    <SaveForm<Values>
      initial={isMadeUp ? {} : { org: org.name, name: member.name, email: member.email }}
      save={save}
      verb={t('Continue')}
      done=""
      onSaved={next}
    >
      <NameField name="org" label={t("The organisation's name")} />
      <NameField label={t('Your name')} />
      {can('members.manage') && <EmailField label={t('Your email address')} extra={t('You will sign in with it.')} />}
    </SaveForm>
  );
}

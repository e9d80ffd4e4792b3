import { Radio } from 'antd';
import { Page, SaveForm, Section, api, setLanguage, setTheme, setTimeZone, useMe, useTheme, type Theme } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { LocaleFields, NameField } from './parts.tsx';
import { t } from './text.ts';

type Profile = Record<'name' | 'language' | 'timeZone', string>;

const THEMES = [
  { value: 'system', label: t('Same as the device') },
  { value: 'light', label: t('Light') },
  { value: 'dark', label: t('Dark') },
];

async function save(profile: Profile): Promise<void> {
  await api.request('PATCH', '/api/me', profile);
  setTimeZone(profile.timeZone);
  setLanguage(profile.language);
}

export function General(): ReactNode {
  const [{ member, org }, theme] = [useMe(), useTheme()];
  return (
    <Page title={t('General')}>
      <Section title={t('Profile')} description={t('Signed in to {{org}} as {{email}}.', { org: org.name, email: member.email })}>
        <SaveForm<Profile> initial={member} save={save}>
          <NameField label={t('Your name')} />
          <LocaleFields />
        </SaveForm>
      </Section>
      <Section title={t('Theme')} description={t('It applies in this browser.')}>
        <Radio.Group
          aria-label={t('Theme')}
          options={THEMES}
          value={theme}
          onChange={({ target }) => setTheme(target.value as Theme)}
        />
      </Section>
    </Page>
  );
}

import { Checkbox, Form, Input } from 'antd';
import { FormDialog, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { EndpointFields, definitionIn, type EndpointValues } from './EndpointFields.tsx';
import { freeName, providerOf, saveProfile, type Profile, type Provider } from './profiles.ts';
import { t } from './text.ts';

type Values = EndpointValues & { name?: string; region?: string; dropsKey?: boolean };

interface Props {
  /** Absent for a new one. */
  profile?: Profile;
  profiles: readonly Profile[];
  providers: readonly Provider[];
  onSaved(name: string): void;
  close(): void;
}

function valuesOf(profile: Profile, provider: Provider | undefined): Partial<Values> {
  const { baseUrl, region, trusted } = profile;
  // The vendor's own region must not follow the profile to another address.
  return {
    id: provider?.id,
    baseUrl,
    isElsewhere: !!baseUrl,
    trusted,
    region: !baseUrl && region === provider?.region ? '' : region,
  };
}

export function ProfileDialog({ profile, profiles, providers, onSaved, close }: Props): ReactNode {
  const [{ base }, [form]] = [useMe(), Form.useForm<Values>()];
  const [id, baseUrl] = [Form.useWatch('id', form), Form.useWatch('baseUrl', form)];
  const chosen = providers.find((provider) => provider.id === id);

  async function save({ name = profile!.name, region, dropsKey, ...values }: Values): Promise<void> {
    const { apiKey = dropsKey ? null : undefined, ...definition } = definitionIn(values, providers);
    const { models, onlyListed } = profile ?? {};
    await saveProfile(base, name, { ...definition, apiKey, region: region?.trim() || undefined, models, onlyListed });
    onSaved(name);
  }

  const isFree = async (_rule: unknown, name: string): Promise<void> => {
    if (profiles.some((other) => other.name === name)) throw new Error(t('Another profile has this name.'));
  };

  return (
    <FormDialog<Values>
      title={profile ? t('Edit {{name}}', { name: profile.name }) : t('Add a profile')}
      form={form}
      initial={profile && valuesOf(profile, providerOf(providers, profile))}
      verb={t('Save and test')}
      save={save}
      close={close}
    >
      <EndpointFields
        providers={providers}
        hasKey={profile?.hasKey}
        onPick={(provider) => profile ?? form.setFieldValue('name', freeName(provider, profiles))}
      />
      {profile?.hasKey && !chosen?.needsKey && (
        <Form.Item name="dropsKey" valuePropName="checked">
          <Checkbox>{t('Delete the stored key')}</Checkbox>
        </Form.Item>
      )}
      {chosen && (
        <div className="columns">
          {!profile && (
            <Form.Item
              name="name"
              label={t('Name')}
              extra={t('Its models are called name/model.')}
              rules={[
                {
                  required: true,
                  pattern: /^[a-z][a-z0-9_-]{0,39}$/,
                  message: t('Use lower-case letters, digits and hyphens, from a letter on.'),
                },
                { validator: isFree },
              ]}
            >
              <Input />
            </Form.Item>
          )}
          <Form.Item
            name="region"
            label={t('Region')}
            extra={t('Where it handles data, such as eu. Data limits go by it.')}
            rules={[{ pattern: /^[A-Za-z0-9][\w -]{0,39}$/, message: t('Use Latin letters, digits and hyphens.') }]}
          >
            <Input placeholder={baseUrl ? undefined : chosen.region} />
          </Form.Item>
        </div>
      )}
    </FormDialog>
  );
}

import { ApiOutlined, PlusOutlined } from '@ant-design/icons';
import { Button } from 'antd';
import { Badge, DataTable, Empty, Page, useApi, useMe, type PageProps } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { ProfileDialog } from './ProfileDialog.tsx';
import { ProfileView } from './ProfileView.tsx';
import { providerOf, useProfiles, useProviders, type Profile } from './profiles.ts';
import { Status } from './Status.tsx';
import { t } from './text.ts';

export function Models({ rest, go }: PageProps): ReactNode {
  const [profiles, { data: providers }] = [useProfiles(), useProviders()];
  const usual = useApi<{ model?: string }>(`${useMe().base}/routing`).data?.model;
  const [editing, setEditing] = useState<{ profile?: Profile }>();
  const [saved, setSaved] = useState<string>();
  const open = profiles.data?.find(({ name }) => name === rest);
  const titleOf = (profile: Profile): string => providerOf(providers, profile)?.title ?? profile.provider!;

  return (
    <>
      {open ? (
        <ProfileView
          key={open.name}
          profile={open}
          provider={titleOf(open)}
          isTestDue={saved === open.name && !editing}
          onTest={() => setSaved(undefined)}
          edit={() => setEditing({ profile: open })}
          back={() => go('')}
        />
      ) : (
        <Page
          title={t('Models')}
          description={t('A profile is one endpoint of a provider, with its key and region. Members choose among its models.')}
          actions={
            <Button type="primary" icon={<PlusOutlined aria-hidden />} onClick={() => setEditing({})}>
              {t('Add a profile')}
            </Button>
          }
        >
          <DataTable<Profile>
            from={profiles}
            rowKey="name"
            empty={
              <Empty icon={<ApiOutlined />} title={t('No model is connected')}>
                {t('Add a profile for a vendor, or for a model on your own servers.')}
              </Empty>
            }
            columns={[
              {
                title: t('Profile'),
                render: (_, { name, ofOperator }) => (
                  <span className="row">
                    <a className="plain-text" href={`#/admin/models/${name}`}>
                      {name}
                    </a>
                    {usual?.startsWith(`${name}/`) && <Badge tone="accent">{t('Default')}</Badge>}
                    {ofOperator && <Badge>{t("The operator's")}</Badge>}
                  </span>
                ),
              },
              { title: t('Provider'), responsive: ['md'], render: (_, profile) => titleOf(profile) },
              {
                title: t('Address'),
                responsive: ['lg'],
                render: (_, { baseUrl }) => <span className="muted plain-text">{baseUrl}</span>,
              },
              { title: t('Region'), dataIndex: 'region' },
              { title: t('Status'), render: (_, profile) => <Status profile={profile} /> },
            ]}
          />
        </Page>
      )}
      {editing && providers && profiles.data && (
        <ProfileDialog
          {...editing}
          profiles={profiles.data}
          providers={providers}
          onSaved={(name) => [setSaved(name), go(name)]}
          close={() => setEditing(undefined)}
        />
      )}
    </>
  );
}

import { Alert, Form, Select } from 'antd';
import {
  BackLink,
  Badge,
  DataTable,
  Loaded,
  Page,
  SaveForm,
  Section,
  formatTime,
  useAll,
  useApi,
  useMe,
  useMembersPath,
} from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { BY_LABEL } from '../parts.tsx';
import { useRoleOptions, type Member } from '../people/data.ts';
import { t } from '../text.ts';
import { useChange } from './change.tsx';
import { isFixed, type Details, type Tool } from './data.ts';
import { EFFECTS, inWords } from './grants.ts';
import { PluginSwitch, StateBadge } from './PluginSwitch.tsx';
import { Settings } from './Settings.tsx';

function Pilot({ plugin }: { plugin: Details }): ReactNode {
  const [roles, change] = [useRoleOptions(), useChange(plugin)];
  return (
    <Section title={t('Who gets it')} description={t('To try it with a few people first, name their roles.')}>
      <SaveForm<{ pilotRoles: string[] }> initial={plugin} verb={t('Save the roles')} done="" save={change}>
        <Form.Item name="pilotRoles" label={t('Pilot roles')}>
          <Select
            mode={roles.length > 0 ? 'multiple' : 'tags'}
            showSearch={BY_LABEL}
            placeholder={t('Everyone')}
            options={roles}
          />
        </Form.Item>
      </SaveForm>
    </Section>
  );
}

function Health({
  plugin: { enabled, active, problem, missingSecrets, runtime, version, setBy, setAt },
}: {
  plugin: Details;
}): ReactNode {
  const [members, setter] = [useMembersPath(), setBy?.match(/^member:(.+)/)?.[1]];
  const name = useAll<Member>(members && setter && `${members}?ids=${setter}`).data?.[0]?.name;
  const facts = [
    [
      t('Health'),
      !enabled ? (
        t('Switched off')
      ) : problem || missingSecrets.length > 0 ? (
        <Badge tone="bad">{t('Needs attention')}</Badge>
      ) : (
        <Badge tone="good">{active ? t('Running') : t('Ready: it loads on first use')}</Badge>
      ),
    ],
    [t('Runs'), runtime === 'isolate' ? t('In a sandbox, with only its grants') : t('Inside the server, as trusted code')],
    [t('Version'), version],
    [
      t('Last changed'),
      setAt ? [formatTime(setAt), setBy === 'operator' ? t('The operator') : name].filter(Boolean).join(' · ') : t('Never'),
    ],
  ] as const;
  return (
    <Section title={t('Runtime')}>
      <dl className="orgs-facts">
        {facts.map(([label, value]) => [<dt key="label">{label}</dt>, <dd key="value">{value}</dd>])}
      </dl>
    </Section>
  );
}

const Lines = ({ title, note, lines }: { title: string; note: string; lines: [code: string, words?: string][] }): ReactNode =>
  lines.length > 0 && (
    <Section title={title} description={note}>
      <ul className="orgs-lines">
        {lines.map(([code, words]) => (
          <li key={code}>
            {words} <code className="muted">{code}</code>
          </li>
        ))}
      </ul>
    </Section>
  );

const TOOL_COLUMNS = [
  {
    title: t('Tool'),
    render: ({ name, description, permission }: Tool) => (
      <div className="orgs-wrap">
        <code>{name}</code>
        <div className="muted">{description}</div>
        {permission && <div className="muted small">{t('Needs the permission {{permission}}', { permission })}</div>}
      </div>
    ),
  },
  { title: t('Effect'), render: ({ effect }: Tool) => <Badge tone={EFFECTS[effect]![1]}>{EFFECTS[effect]![0]}</Badge> },
];

export function PluginPage({ id }: { id: string }): ReactNode {
  const details = useApi<Details>(`${useMe().base}/plugins/${encodeURIComponent(id)}`);
  return (
    <Page
      title={id}
      description={details.data?.description}
      actions={
        details.data && (
          <>
            <StateBadge plugin={details.data} />
            {isFixed(details.data) ? <Badge>{t('Always on')}</Badge> : <PluginSwitch plugin={details.data} />}
          </>
        )
      }
    >
      <BackLink href="#/admin/plugins">{t('All plugins')}</BackLink>
      <Loaded from={details}>
        {(plugin) => (
          <>
            {plugin.missingSecrets.length > 0 ? (
              <Alert
                type="error"
                showIcon
                title={t('Its settings name secrets that are not in the vault: {{names}}', {
                  names: plugin.missingSecrets.join(', '),
                })}
              />
            ) : (
              plugin.enabled && plugin.problem && <Alert type="error" showIcon title={plugin.problem} />
            )}
            {plugin.schema && <Settings plugin={plugin} schema={plugin.schema} />}
            {!isFixed(plugin) && <Pilot key={plugin.pilotRoles.join()} plugin={plugin} />}
            {plugin.tools.length > 0 && (
              <Section title={t('Tools')}>
                <DataTable<Tool> from={{ ...details, data: plugin.tools }} rowKey="name" empty={null} columns={TOOL_COLUMNS} />
              </Section>
            )}
            <Lines
              title={t('Permissions')}
              note={t('Give them to members through roles.')}
              lines={plugin.permissions.map(({ name, description }) => [name, description])}
            />
            <Lines
              title={t('Grants')}
              note={t('What the operator has allowed it to do.')}
              lines={plugin.grants.map((grant) => [grant, inWords(grant)])}
            />
            <Health plugin={plugin} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

import { ReadOutlined } from '@ant-design/icons';
import { Alert } from 'antd';
import { Badge, DataTable, Empty, Page, useApi, useMe, type Loading } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { DeleteSkill } from './DeleteSkill.tsx';
import { SOURCES, type Owner, type Skill } from './skill.ts';
import { SkillUpload } from './SkillUpload.tsx';
import { t } from './text.ts';
import { Warnings } from './Warnings.tsx';

export function SkillList({ owner, skills }: { owner: Owner; skills: Loading<Skill[]> }): ReactNode {
  const [{ can }, isOrg] = [useMe(), owner.source === 'organisation'];
  const { problems, unused } = useApi<{ problems?: string[]; unused?: string[] }>(`${owner.path}?limit=1`).data ?? {};
  const isOwned = ({ source }: Skill): number => Number(source === owner.source);
  return (
    <Page
      title={t('Skills')}
      description={
        isOrg
          ? t('Instructions for kinds of work, which the agent follows for every member when one fits.')
          : t('Instructions for kinds of work. The agent follows one when it fits, or when you type / and its name.')
      }
    >
      {(isOrg || can('skills.own')) && <SkillUpload path={owner.path} />}
      <Warnings title={t('Some skills on the server cannot be read. Tell the operator.')} lines={problems} />
      {unused?.map((name) => (
        <Alert
          key={name}
          type="warning"
          showIcon
          title={t(
            'Your skill {{name}} is not in use: a shared skill has its name, or you lack a tool or permission that it needs.',
            { name },
          )}
          action={<DeleteSkill size="small" path={owner.path} name={name} />}
        />
      ))}
      <DataTable<Skill>
        from={{ ...skills, data: skills.data?.toSorted((a, b) => isOwned(b) - isOwned(a)) }}
        rowKey="name"
        textOf={({ name, description }) => `${name} ${description}`}
        empty={<Empty icon={<ReadOutlined />} title={t('No skills yet')} />}
        columns={[
          {
            title: t('Skill'),
            render: (_, { name, description, warnings }) => (
              <>
                <div className="row">
                  <a className="plain-text" href={`${owner.home}/${name}`}>
                    {name}
                  </a>
                  {warnings.length > 0 && <Badge tone="warn">{t('Warnings: {{number}}', { number: warnings.length })}</Badge>}
                </div>
                <div className="muted plain-text">{description.length > 200 ? `${description.slice(0, 200)}…` : description}</div>
              </>
            ),
          },
          {
            title: t('Source'),
            render: (_, skill) => <Badge tone={isOwned(skill) ? 'accent' : 'plain'}>{SOURCES[skill.source]}</Badge>,
          },
          { title: t('Version'), dataIndex: 'version', responsive: ['md'], align: 'right' },
        ]}
      />
    </Page>
  );
}

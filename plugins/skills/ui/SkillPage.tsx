import { BackLink, Badge, Empty, Loaded, Page, type Loading } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { DeleteSkill } from './DeleteSkill.tsx';
import { SOURCES, type Owner, type Skill } from './skill.ts';
import { SkillText } from './SkillText.tsx';
import { t } from './text.ts';
import { Versions } from './Versions.tsx';
import { Warnings } from './Warnings.tsx';

interface Props {
  owner: Owner;
  skills: Loading<Skill[]>;
  name: string;
  leave(): void;
}

export function SkillPage({ owner, skills, name, leave }: Props): ReactNode {
  const [skill, path] = [skills.data?.find((other) => other.name === name), `${owner.path}/${encodeURIComponent(name)}`];
  const isOwned = skill?.source === owner.source;
  const actions = isOwned && <DeleteSkill path={owner.path} name={name} leave={leave} />;
  return (
    <Page title={skill?.name ?? t('Skills')} description={skill?.description} actions={actions}>
      <BackLink href={owner.home}>{t('All skills')}</BackLink>
      <Loaded from={skills}>
        {() =>
          skill ? (
            <>
              <div className="row">
                <Badge tone="accent">{SOURCES[skill.source]}</Badge>
                {skill.isModelInvocable && <Badge>{t('The agent may choose it')}</Badge>}
                {skill.isUserInvocable && <Badge>/{name}</Badge>}
                {skill.allowedTools && (
                  <span className="muted plain-text">
                    {t('May call only: {{tools}}', { tools: skill.allowedTools.join(', ') })}
                  </span>
                )}
              </div>
              <Warnings title={t('Warnings: {{number}}', { number: skill.warnings.length })} lines={skill.warnings} />
              {owner.source === 'organisation' || isOwned || skill.isModelInvocable || skill.isUserInvocable ? (
                <SkillText key={`${name} ${skill.version}`} path={path} files={skill.files} />
              ) : (
                <Empty title={t('Only those who manage skills may read this one.')} />
              )}
              {isOwned && <Versions path={path} refresh={skills.reload} />}
            </>
          ) : (
            <Empty title={t('It does not exist, or has been deleted.')} />
          )
        }
      </Loaded>
    </Page>
  );
}

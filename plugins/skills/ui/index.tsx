import { useAll, useMe, type PageProps, type Pages } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { Owner, Skill } from './skill.ts';
import { SkillList } from './SkillList.tsx';
import { SkillPage } from './SkillPage.tsx';

function Skills({ rest, go, ...owner }: PageProps & Owner): ReactNode {
  const skills = useAll<Skill>(owner.path);
  return rest ? (
    <SkillPage owner={owner} skills={skills} name={rest} leave={() => go('')} />
  ) : (
    <SkillList owner={owner} skills={skills} />
  );
}

export default {
  skills: (props: PageProps) => <Skills {...props} source="organisation" path={`${useMe().base}/skills`} home="#/admin/skills" />,
  'my-skills': (props: PageProps) => <Skills {...props} source="member" path="/api/me/skills" home="#/settings/my-skills" />,
} satisfies Pages;

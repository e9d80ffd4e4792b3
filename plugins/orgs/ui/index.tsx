import type { Pages } from 'ffai-agent/sdk/ui';
import { General } from './General.tsx';
import { Organisations } from './operator/Organisations.tsx';
import { Organisation } from './Organisation.tsx';
import './orgs.css';
import { Departments } from './people/Departments.tsx';
import { Members } from './people/Members.tsx';
import { Roles } from './people/Roles.tsx';
import { Plugins } from './plugins/Plugins.tsx';
import { SetupStep } from './SetupStep.tsx';

export default {
  plugins: Plugins,
  members: Members,
  departments: Departments,
  roles: Roles,
  org: Organisation,
  general: General,
  organisation: SetupStep,
  organisations: Organisations,
} satisfies Pages;

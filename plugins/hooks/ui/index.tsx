import { useMe, type PageProps, type Pages } from 'ffai-agent/sdk/ui';
import { Hooks } from './Hooks.tsx';

export default {
  hooks: (props: PageProps) => <Hooks {...props} owner={{ isOrg: true, base: useMe().base, home: '#/admin/hooks' }} />,
  'my-hooks': (props: PageProps) => <Hooks {...props} owner={{ isOrg: false, base: '/api/me', home: '#/settings/my-hooks' }} />,
} satisfies Pages;

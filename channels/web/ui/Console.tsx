import { ArrowLeftOutlined } from '@ant-design/icons';
import { useEffect, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { Account } from './Account.tsx';
import { AddressedPage } from './AddressedPage.tsx';
import { Brand, Content, Frame, NavLink } from './Frame.tsx';
import { usePages } from './pages.tsx';
import { t } from './text.ts';

const TITLES = { admin: t('Admin console'), settings: t('Settings'), operator: t('Operator') };
const GROUPS = { capabilities: t('Capabilities'), people: t('People'), models: t('Models'), oversight: t('Oversight') };

export default function Console({ area, foot = <Account /> }: { area: keyof typeof TITLES; foot?: ReactNode }): ReactNode {
  const { data: pages = [] } = usePages(area);
  const groups = [[undefined, TITLES[area]], ...Object.entries(GROUPS)].map(([key, title]) => ({
    title,
    pages: pages.filter(({ group }) => group === key),
  }));
  useEffect(
    () => void document.querySelector('nav [aria-current]')?.scrollIntoView({ block: 'nearest' }),
    [pages.length, useLocation()[0]],
  );
  const side = (
    <>
      <Brand />
      <Link href="/" className="nav-link">
        <ArrowLeftOutlined aria-hidden />
        {t('Back to chat')}
      </Link>
      <div className="side-list">
        {groups.map(
          ({ title, pages: listed }) =>
            listed.length > 0 && (
              <div key={title}>
                <h2>{title}</h2>
                {listed.map((page) => (
                  <NavLink key={page.name} to={`/${area}/${page.name}`}>
                    {page.title}
                  </NavLink>
                ))}
              </div>
            ),
        )}
      </div>
      {foot}
    </>
  );
  return (
    <Frame label={TITLES[area]} side={side}>
      <Content>
        <AddressedPage area={area} />
      </Content>
    </Frame>
  );
}

import { Empty, Loaded, type PageProps } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { Redirect, useLocation } from 'wouter';
import { useTitle } from './Frame.tsx';
import { PluginPage, usePages } from './pages.tsx';
import { t } from './text.ts';

/** The page at /AREA/NAME/REST, or the area's first. */
export function AddressedPage({ area }: { area: string }): ReactNode {
  const [[path, navigate], pages] = [useLocation(), usePages(area)];
  const [name = '', ...rest] = path.split('/').slice(2);
  const page = pages.data?.find((candidate) => candidate.name === name);
  useTitle(page?.title);
  const props: PageProps = { rest: rest.join('/'), go: (to) => navigate(`/${area}/${name}${to && `/${to}`}`) };
  return (
    <Loaded from={pages}>
      {([first]) =>
        page ? (
          <PluginPage page={page} props={props} />
        ) : first && !name ? (
          <Redirect replace to={`/${area}/${first.name}`} />
        ) : (
          <Empty title={t('This page is not available')}>
            {t('Its plugin may be switched off, or you may lack the permission for it.')}
          </Empty>
        )
      }
    </Loaded>
  );
}

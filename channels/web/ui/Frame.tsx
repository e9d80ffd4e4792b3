// A column of links beside the content. On a narrow screen the column is a drawer.
import { MenuOutlined } from '@ant-design/icons';
import { Drawer } from 'antd';
import { IconButton } from 'ffai-agent/sdk/ui';
import { createContext, use, useEffect, useState, useSyncExternalStore, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import icon from './icon.svg';
import { t } from './text.ts';

const OpenMenu = createContext<(() => void) | undefined>(undefined);

function onResize(changed: () => void): () => void {
  addEventListener('resize', changed);
  return () => removeEventListener('resize', changed);
}

export const useIsWide = (pixels: number): boolean => useSyncExternalStore(onResize, () => innerWidth >= pixels);

export const useTitle = (title?: string): void =>
  useEffect(() => void (document.title = title ? `${title} · FFAI Agent` : 'FFAI Agent'), [title]);

export const Brand = (): ReactNode => (
  <div className="brand">
    <img src={icon} alt="" width={24} height={24} />
    FFAI Agent
  </div>
);

export function NavLink({ to, icon: mark, children }: { to: string; icon?: ReactNode; children: ReactNode }): ReactNode {
  const [path] = useLocation();
  return (
    <Link href={to} className="nav-link" aria-current={path === to || path.startsWith(`${to}/`) ? 'page' : undefined}>
      {mark && <span aria-hidden>{mark}</span>}
      {children}
    </Link>
  );
}

/** The bar above the content. Without children it is there only to hold the menu's button. */
export function Bar({ children }: { children?: ReactNode }): ReactNode {
  const open = use(OpenMenu);
  if (!open && !children) return null;
  return (
    <div className="bar">
      {open && <IconButton label={t('Open the menu')} icon={<MenuOutlined />} onClick={open} />}
      {children ?? <Brand />}
    </div>
  );
}

export function Frame({ label, side, children }: { label: string; side: ReactNode; children: ReactNode }): ReactNode {
  const [isWide, [path], [isOpen, setOpen]] = [useIsWide(860), useLocation(), useState(false)];
  useEffect(() => setOpen(false), [path]);
  const nav = (
    <nav className="side" aria-label={label} onClick={({ target }) => (target as Element).closest('a') && setOpen(false)}>
      {side}
    </nav>
  );
  return (
    <div className="frame">
      <button
        className="skip"
        onClick={() => (document.querySelector<HTMLElement>('main textarea') ?? document.querySelector('main'))?.focus()}
      >
        {t('Skip to the content')}
      </button>
      {isWide ? (
        nav
      ) : (
        <Drawer
          open={isOpen}
          placement="left"
          size={296}
          closable={false}
          aria-label={label}
          styles={{ body: { padding: 0 } }}
          onClose={() => setOpen(false)}
        >
          {nav}
        </Drawer>
      )}
      <OpenMenu value={isWide ? undefined : () => setOpen(true)}>{children}</OpenMenu>
    </div>
  );
}

export const Content = ({ children }: { children: ReactNode }): ReactNode => (
  <main className="content" tabIndex={-1}>
    <Bar />
    <div className="scrolls" tabIndex={0}>
      {children}
    </div>
  </main>
);

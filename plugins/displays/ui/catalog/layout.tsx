import { CardApi, ColumnApi, DividerApi, ListApi, RowApi, TabsApi } from '@a2ui/web_core/v0_9';
import { Tabs } from 'antd';
import type { ReactNode } from 'react';
import { define, wordsOf } from './define.tsx';

interface Flexed {
  props: { children?: unknown; justify?: string; align?: string };
  buildChild(id: string, basePath?: string): ReactNode;
}

function Flex({ props: { children, justify, align }, buildChild, isRow }: Flexed & { isRow: boolean }): ReactNode {
  const style = { justifyContent: justify?.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`), alignItems: align };
  return (
    <div className={isRow ? 'display-row' : 'display-column'} style={style}>
      {(Array.isArray(children) ? (children as (string | { id: string; basePath: string })[]) : []).map((child) =>
        typeof child === 'string' ? buildChild(child) : buildChild(child.id, child.basePath),
      )}
    </div>
  );
}

export const LAYOUT = [
  define(RowApi, (given) => <Flex {...given} isRow />),
  define(ColumnApi, (given) => <Flex {...given} isRow={false} />),
  define(ListApi, (given) => <Flex {...given} isRow={given.props.direction === 'horizontal'} />),
  define(CardApi, ({ props, buildChild }) => <div className="display-card">{buildChild(props.child)}</div>),
  define(DividerApi, ({ props: { axis = 'horizontal' } }) => (
    <hr className={`display-divider ${axis}`} aria-orientation={axis} />
  )),
  define(TabsApi, ({ props, buildChild }) => (
    <Tabs
      items={props.tabs.map(({ title, child }, index) => ({
        key: String(index),
        label: wordsOf(title),
        children: buildChild(child),
      }))}
    />
  )),
];

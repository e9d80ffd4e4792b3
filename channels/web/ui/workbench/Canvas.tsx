// The third column. Its tabs are plugins' pages.
import { CloseOutlined } from '@ant-design/icons';
import { Drawer, Segmented } from 'antd';
import { IconButton, type CanvasProps } from 'ffai-agent/sdk/ui';
import { useCallback, useEffect, useState, type ReactNode } from 'react';
import { useIsWide } from '../Frame.tsx';
import { PluginPage, usePages } from '../pages.tsx';
import { t } from '../text.ts';
import { useConversing } from './conversing.ts';
import type { View } from './store.ts';

const BESIDE_PIXELS = 1180;

interface State {
  isOpen: boolean;
  name?: string;
  rest: string;
  open(name: string, rest?: string): void;
  toggle(): void;
}

export function useCanvas({ exchanges, isRunning }: View): State {
  const [state, setState] = useState<Pick<State, 'isOpen' | 'name' | 'rest'> & { wasClosed?: boolean }>({
    isOpen: false,
    rest: '',
  });
  const open = useCallback((name: string, rest = '') => setState({ isOpen: true, name, rest }), []);
  const [pages, isWide] = [usePages('canvas').data, useIsWide(BESIDE_PIXELS)];
  // A call can bring its page forward, unless the member has closed the canvas or it would cover the conversation.
  const latest = isRunning
    ? exchanges
        .at(-1)
        ?.entries.findLast(
          (entry) =>
            entry.kind === 'call' && (entry.result ?? entry.hasChild) && pages?.some(({ tools }) => tools?.includes(entry.name)),
        )
    : undefined;
  const wanted = latest?.kind === 'call' ? pages?.find(({ tools }) => tools?.includes(latest.name))?.name : undefined;
  useEffect(() => void (wanted && isWide && !state.wasClosed && open(wanted)), [wanted]);
  return { ...state, open, toggle: () => setState({ ...state, isOpen: !state.isOpen, wasClosed: state.isOpen }) };
}

export function Canvas({ isOpen, name, rest, open, toggle, revision }: State & { revision: number }): ReactNode {
  const [{ data: pages = [] }, isWide, conversing] = [usePages('canvas'), useIsWide(BESIDE_PIXELS), useConversing()];
  const page = pages.find((candidate) => candidate.name === name) ?? pages[0];
  const props: CanvasProps = { ...conversing, rest, revision };
  const content = isOpen && (
    <aside className="canvas" aria-label={t('Canvas')}>
      <div className="bar">
        <Segmented
          aria-label={t('Canvas')}
          value={page?.name}
          options={pages.map(({ name: value, title: label }) => ({ value, label }))}
          onChange={(value) => open(value!)}
        />
        <span className="grow" />
        <IconButton label={t('Close')} icon={<CloseOutlined />} onClick={toggle} />
      </div>
      <div className="scrolls" tabIndex={0}>
        {page && <PluginPage page={page} props={props} />}
      </div>
    </aside>
  );
  return isWide ? (
    content
  ) : (
    <Drawer
      open={isOpen}
      size={Math.min(560, innerWidth)}
      closable={false}
      aria-label={t('Canvas')}
      styles={{ body: { padding: 0 } }}
      onClose={toggle}
    >
      {content}
    </Drawer>
  );
}

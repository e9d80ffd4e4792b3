import type { RenderedDisplay } from 'ffai-agent/sdk';
import { Waiting, api, explain, type Conversing } from 'ffai-agent/sdk/ui';
import { App } from 'antd';
import { Component, Suspense, lazy, type ReactNode } from 'react';
import type { Pressing } from './catalog/contexts.ts';
import { goToSession } from './stored.ts';
import { t } from './text.ts';

const Surface = lazy(() => import('./Surface.tsx'));

interface Props {
  /** Without its session, it is read-only. */
  display: Omit<RenderedDisplay, 'session' | 'versions'> & { session?: string };
  within?: Conversing;
}

const REFUSALS = new Map([
  ['pressed_already', t('This button has just been pressed.')],
  ['request_open', t('The session waits for an answer. Answer that first.')],
]);

class OrText extends Component<{ text: string; children: ReactNode }, { hasFailed?: boolean }> {
  override state: { hasFailed?: boolean } = {};

  static getDerivedStateFromError = (): object => ({ hasFailed: true });

  override render(): ReactNode {
    const { text, children } = this.props;
    return this.state.hasFailed || !children ? <p className="plain-text display-fallback">{text}</p> : children;
  }
}

export function Drawing({ display: { id, version, session, title, text, content }, within }: Props): ReactNode {
  const { message } = App.useApp();
  const pressing: Pressing = {
    isOff: !session || !!within?.isRunning,
    async press(sourceComponentId, { name, context = {} }) {
      const action = { name, surfaceId: id, sourceComponentId, timestamp: new Date().toISOString(), context };
      try {
        await api.request('POST', `/api/displays/${id}/actions?version=${version}&session=${within?.session ?? session}`, {
          version: 'v0.9.1',
          action,
        });
      } catch (error) {
        void message.error(REFUSALS.get((error as { code: string }).code) ?? explain(error), 8);
        return false;
      }
      if (within) within.follow();
      else goToSession(session!);
      return true;
    },
  };
  return (
    <OrText key={`${id} ${version}`} text={text}>
      {content !== undefined && (
        <Suspense fallback={<Waiting />}>
          <Surface messages={content as never} title={title} pressing={pressing} />
        </Suspense>
      )}
    </OrText>
  );
}

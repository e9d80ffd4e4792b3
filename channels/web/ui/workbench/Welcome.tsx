import { ActionButton, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { usePages } from '../pages.tsx';
import { t } from '../text.ts';

export function Welcome({ isDemo, send }: { isDemo?: boolean; send(text: string): Promise<void> }): ReactNode {
  const plugins = usePages('app').data?.map(({ plugin }) => plugin) ?? [];
  const examples = [
    plugins.includes('projects') && t('Show the projects'),
    plugins.includes('approvals') && t('Show the approvals that are pending'),
    t('Save a note: call the supplier on Monday'),
    t('Plan my day'),
    isDemo ? t('Ask me a question') : t('What can you do for me?'),
  ].filter((text) => text !== false);
  return (
    <div className="welcome">
      <h2>{t('What would you like to do?')}</h2>
      <p className="muted">
        {t('The agent acts with your rights in {{name}}, and asks before it changes anything.', { name: useMe().org.name })}
      </p>
      <div className="row">
        {examples.slice(0, 4).map((text) => (
          <ActionButton key={text} shape="round" run={() => send(text)}>
            {text}
          </ActionButton>
        ))}
      </div>
    </div>
  );
}

import { App, Switch } from 'antd';
import { Badge, useAction } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { t } from '../text.ts';
import { useChange } from './change.tsx';
import { addressOf, isFixed, type Plugin } from './data.ts';

/** Says what the switch alone does not. */
export function StateBadge({ plugin: { enabled, problem, missingSecrets, pilotRoles } }: { plugin: Plugin }): ReactNode {
  if (!enabled) return problem && <Badge>{t('Needs settings')}</Badge>;
  if (problem || missingSecrets.length > 0) return <Badge tone="bad">{t('Needs attention')}</Badge>;
  return pilotRoles.length > 0 && <Badge tone="accent">{t('Pilot')}</Badge>;
}

export function PluginSwitch({ plugin }: { plugin: Plugin }): ReactNode {
  const [act, change, { message }] = [useAction(), useChange(plugin), App.useApp()];
  const [isBusy, setBusy] = useState(false);

  function flip(enabled: boolean): void {
    if (enabled && plugin.problem) {
      location.hash = addressOf(plugin.id);
      return void message.info(t('Fill in its settings first.'));
    }
    setBusy(true);
    void act(() => change({ enabled })).finally(() => setBusy(false));
  }

  return !isFixed(plugin) && <Switch aria-label={plugin.id} checked={plugin.enabled} loading={isBusy} onChange={flip} />;
}

import { SaveForm, Section, reloadAll, useAll, useMe } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { Inside } from '../schema/Field.tsx';
import { SecretsContext } from '../schema/inputs.tsx';
import { inlined, tidy, type Schema, type Values } from '../schema/schema.ts';
import { t } from '../text.ts';
import { useChange } from './change.tsx';
import type { Details } from './data.ts';

export function Settings({ plugin, schema }: { plugin: Details; schema: Schema }): ReactNode {
  const [{ base, can }, change] = [useMe(), useChange(plugin)];
  const { data: secrets = [] } = useAll<{ reference: string }>(can('secrets.manage') ? `${base}/secrets` : undefined);
  const [draft, setDraft] = useState<{ config: unknown; from: string }>();
  const [saves, setSaves] = useState(0);
  const stored = JSON.stringify(plugin.config);
  const config = draft?.from === stored ? draft.config : plugin.config;
  const isFirst = !plugin.enabled && plugin.problem !== undefined;

  async function save(): Promise<void> {
    if (!(await change({ config: (tidy(config) ?? {}) as Values, enabled: plugin.enabled || isFirst }))) return;
    // The fields start again from what the server holds, where a secret that was typed has become a reference.
    await reloadAll();
    setDraft(undefined);
    setSaves(saves + 1);
  }

  return (
    <Section title={t('Settings')}>
      <SaveForm verb={isFirst ? t('Save and switch on') : t('Save')} done="" save={save}>
        <SecretsContext value={secrets.map(({ reference }) => reference)}>
          <Inside
            key={`${saves} ${stored}`}
            label={t('Settings')}
            schema={inlined(schema)}
            value={config}
            set={(changed) => setDraft({ config: changed, from: stored })}
          />
        </SecretsContext>
      </SaveForm>
    </Section>
  );
}

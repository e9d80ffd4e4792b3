import { Button, Checkbox } from 'antd';
import { ACTIONS, Badge, DataTable, Empty, Section, formatNumber, useAction, useAll, useMe } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { CAPABILITIES, FactsDialog } from './FactsDialog.tsx';
import { saveModels, withinProfile, type Listed, type Profile } from './profiles.ts';
import { t } from './text.ts';

type Row = Partial<Pick<Listed, 'window' | 'maxOutput' | 'isEmbedding'>> & { model: string; can?: Partial<Listed['can']> };

export function ModelTable({ profile }: { profile: Profile }): ReactNode {
  const [{ base }, act, listed, { models = {}, onlyListed }] = [useMe(), useAction(), useAll<Listed>('/api/models'), profile];
  const [editing, setEditing] = useState<{ model?: string }>();
  const usable = listed.data
    ?.filter((row) => row.profile === profile.name)
    .map((row) => ({ ...row, model: withinProfile(row.name) }));
  const rows: Row[] | undefined = profile.unavailable
    ? Object.entries(models).map(([model, facts]) => ({ model, ...facts }))
    : usable;

  return (
    <Section
      title={t('Models')}
      description={t("What is known of a model comes from its name and the endpoint's list. You can correct it.")}
      actions={<Button onClick={() => setEditing({})}>{t('Add a model')}</Button>}
    >
      <DataTable<Row>
        from={{ ...listed, data: rows }}
        rowKey="model"
        textOf={rows && rows.length > 10 ? ({ model }) => model : undefined}
        empty={<Empty title={t('No models are known')}>{t('Test the connection to list them, or add one by name.')}</Empty>}
        columns={[
          {
            title: t('Model'),
            render: (_, { model }) => (
              <span className="row">
                <span className="plain-text">{model}</span>
                {Object.hasOwn(models, model) && <Badge tone="accent">{t('Set by an admin')}</Badge>}
              </span>
            ),
          },
          { title: t('Context window'), align: 'right', render: (_, { window }) => window && formatNumber(window) },
          {
            title: t('Capabilities'),
            responsive: ['md'],
            render: (_, { can = {}, isEmbedding }) => (
              <span className="row">
                {isEmbedding ? (
                  <Badge>{t('Embeddings')}</Badge>
                ) : (
                  CAPABILITIES.map(([key, label]) => can[key] && <Badge key={key}>{label}</Badge>)
                )}
              </span>
            ),
          },
          {
            ...ACTIONS,
            render: (_, { model }) => (
              <Button size="small" aria-label={t('Edit {{name}}', { name: model })} onClick={() => setEditing({ model })}>
                {t('Edit')}
              </Button>
            ),
          },
        ]}
      />
      <Checkbox
        checked={onlyListed}
        disabled={!onlyListed && Object.keys(models).length === 0}
        onChange={({ target: { checked } }) =>
          void act(() => saveModels(base, profile, { onlyListed: checked }), {
            done: t('Saved'),
            confirm: checked ? t('Allow only {{models}}?', { models: Object.keys(models).join(', ') }) : undefined,
            consequence: t("This profile's other models can then not be used, also where routing names them."),
          })
        }
      >
        {t('Allow only the models that an admin has set')}
      </Checkbox>
      {editing && (
        <FactsDialog
          profile={profile}
          model={editing.model}
          now={rows?.find(({ model }) => model === editing.model)}
          close={() => setEditing(undefined)}
        />
      )}
    </Section>
  );
}

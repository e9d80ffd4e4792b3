import { Button } from 'antd';
import type { AgentType } from 'ffai-agent/sdk';
import { ActionButton, AddButton, Badge, DataTable, Page, api, useAll, useMe } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { t } from './text.ts';
import { TypeDialog } from './TypeDialog.tsx';

export function TypeList(): ReactNode {
  const path = `${useMe().base}/agent-types`;
  const [types, [edited, setEdited]] = [useAll<AgentType>(path), useState<AgentType>()];
  return (
    <Page
      title={t('Sub-agents')}
      description={t('The types of agent that work can be handed to. None can do more than its member.')}
      actions={
        <AddButton verb={t('New type')}>
          {(close) => <TypeDialog taken={types.data?.map(({ name }) => name)} close={close} />}
        </AddButton>
      }
    >
      <DataTable<AgentType>
        from={types}
        rowKey="name"
        empty={null}
        columns={[
          {
            title: t('Name'),
            render: (_, { name, description, plugin }) => (
              <>
                <div className="row">
                  <strong className="plain-text">{name}</strong>
                  {plugin && <Badge>{plugin === 'agents' ? t('Built in') : t('From {{plugin}}', { plugin })}</Badge>}
                </div>
                <div className="muted plain-text">{description}</div>
              </>
            ),
          },
          {
            title: t('Tools'),
            responsive: ['md'],
            render: (_, { tools, readOnly, spawns }) => (
              <div className="row">
                {tools ? <code className="plain-text">{tools.join(', ')}</code> : !readOnly && t("All of its parent's")}
                {readOnly && <Badge>{t('Only reads')}</Badge>}
                {spawns && <Badge>{t('Starts sub-agents')}</Badge>}
              </div>
            ),
          },
          {
            title: <span className="unseen">{t('Actions')}</span>,
            width: 1,
            render: (_, type) => (
              <div className="agent-actions">
                {(type.plugin ?? 'agents') === 'agents' && (
                  <Button size="small" aria-label={t('Edit {{name}}', { name: type.name })} onClick={() => setEdited(type)}>
                    {t('Edit')}
                  </Button>
                )}
                {!type.plugin && (
                  <ActionButton
                    size="small"
                    danger
                    aria-label={t('Delete {{name}}', { name: type.name })}
                    confirm={t('Delete the type {{name}}?', { name: type.name })}
                    consequence={t('Sub-agents that have started go on. A built-in type of this name comes back.')}
                    run={() => api.request('DELETE', `${path}/${type.name}`)}
                  >
                    {t('Delete')}
                  </ActionButton>
                )}
              </div>
            ),
          },
        ]}
      />
      {edited && <TypeDialog type={edited} close={() => setEdited(undefined)} />}
    </Page>
  );
}

import { Button, Select, Switch } from 'antd';
import { ActionButton, Badge, DataTable, Empty, Section, api, roleName, useAction, useAll } from 'ffai-agent/sdk/ui';
import { useState, type Key, type ReactNode } from 'react';
import { t } from '../text.ts';
import { RolesDialog } from './RolesDialog.tsx';
import { EFFECTS, type Effect, type Tool } from './server.ts';
import { ToolDialog } from './ToolDialog.tsx';

type Change = Partial<Pick<Tool, 'effect' | 'enabled' | 'roles'>>;

const OPTIONS = Object.entries(EFFECTS).map(([value, label]) => ({ value, label }));

export function Tools({ path }: { path: string }): ReactNode {
  const [tools, act] = [useAll<Tool>(path), useAction()];
  const [[keys, setKeys], [opened, setOpened], [limited, setLimited]] = [
    useState<Key[]>([]),
    useState<Tool>(),
    useState<Tool[]>(),
  ];
  const usable = tools.data?.filter(({ flaw }) => !flaw) ?? [];
  const chosen = usable.filter(({ name }) => keys.includes(name));
  // A tool that has changed is for the admin to look at, and not to wave through.
  const fresh = usable.filter(({ classed, before }) => !classed && !before);
  const change = (some: Tool[], changeOf: (tool: Tool) => Change): Promise<unknown> =>
    api.request('PATCH', path, { tools: some.map((tool) => ({ name: tool.name, digest: tool.digest, ...changeOf(tool) })) });
  const apply = (some: Tool[], terms: Change): void => void act(() => change(some, () => terms));
  const countOf = (effect: Effect): number => fresh.filter(({ suggested }) => suggested === effect).length;

  const suggestions = fresh.length > 0 && (
    <ActionButton
      confirm={t("Class the new tools on the server's word?")}
      consequence={t(
        'Reads, which run unasked: {{read}}. Writes: {{write}}. Destructive: {{destructive}}. Do this only if you trust the server.',
        {
          read: countOf('read'),
          write: countOf('write'),
          destructive: countOf('destructive'),
        },
      )}
      run={() => change(fresh, ({ suggested }) => ({ effect: suggested }))}
    >
      {t('Class as suggested')}
    </ActionButton>
  );
  return (
    <Section
      title={t('Tools')}
      description={t('Until you class a tool it counts as destructive, so members confirm each call.')}
      actions={suggestions}
    >
      {chosen.length > 0 && (
        <div className="row mcp-chosen" role="group" aria-label={t('Selected tools')}>
          <strong>{t('{{number}} selected', { number: chosen.length })}</strong>
          {chosen.length < usable.length && (
            <Button type="link" onClick={() => setKeys(usable.map(({ name }) => name))}>
              {t('Select all {{number}}', { number: usable.length })}
            </Button>
          )}
          <Select<Effect | null>
            className="mcp-class"
            aria-label={t('Class them as')}
            placeholder={t('Class them as')}
            value={null}
            options={OPTIONS}
            onChange={(effect) => apply(chosen, { effect: effect! })}
          />
          <Button onClick={() => apply(chosen, { enabled: true })}>{t('Switch on')}</Button>
          <Button onClick={() => apply(chosen, { enabled: false })}>{t('Switch off')}</Button>
          <Button onClick={() => setLimited(chosen)}>{t('Choose roles')}</Button>
        </div>
      )}
      <DataTable<Tool>
        from={tools}
        rowKey="name"
        textOf={({ described }) => `${described.name} ${described.title ?? ''} ${described.description ?? ''}`}
        empty={<Empty title={t('No tools are listed')} />}
        rowSelection={{
          selectedRowKeys: keys,
          onChange: setKeys,
          getCheckboxProps: ({ described, flaw }) => ({
            disabled: !!flaw,
            'aria-label': t('Select {{name}}', { name: described.name }),
          }),
        }}
        columns={[
          {
            title: t('Tool'),
            render: (_, tool) => (
              <>
                <button type="button" className="mcp-name" onClick={() => setOpened(tool)}>
                  {tool.described.name}
                </button>{' '}
                {tool.flaw ? (
                  <Badge tone="bad">{t('Cannot be used')}</Badge>
                ) : tool.before ? (
                  <Badge tone="warn">{t('Changed')}</Badge>
                ) : (
                  !tool.classed && <Badge tone="accent">{t('New')}</Badge>
                )}
                <div className="muted small mcp-brief">{(tool.flaw ?? tool.described.description)?.slice(0, 300)}</div>
              </>
            ),
          },
          {
            title: t('Class'),
            width: 170,
            responsive: ['sm'],
            render: (_, tool) =>
              !tool.flaw && (
                <Select<Effect>
                  className="mcp-class"
                  aria-label={t('Class of {{name}}', { name: tool.described.name })}
                  placeholder={t('Not classed')}
                  value={tool.classed ? tool.effect : undefined}
                  options={OPTIONS}
                  onChange={(effect) => apply([tool], { effect })}
                />
              ),
          },
          {
            title: t('Offered to'),
            width: 150,
            responsive: ['md'],
            render: (_, tool) =>
              !tool.flaw && (
                <button type="button" className="mcp-name" title={t('Choose roles')} onClick={() => setLimited([tool])}>
                  {tool.roles.map(roleName).join(', ') || t('Everyone')}
                </button>
              ),
          },
          {
            title: t('On'),
            width: 72,
            render: (_, tool) =>
              !tool.flaw && (
                <Switch
                  aria-label={t('Offer {{name}}', { name: tool.described.name })}
                  checked={tool.enabled}
                  onChange={(enabled) => apply([tool], { enabled })}
                />
              ),
          },
        ]}
      />
      {opened && (
        <ToolDialog tool={opened} save={(effect) => change([opened], () => ({ effect }))} close={() => setOpened(undefined)} />
      )}
      {limited && (
        <RolesDialog tools={limited} save={(roles) => change(limited, () => ({ roles }))} close={() => setLimited(undefined)} />
      )}
    </Section>
  );
}

import { ArrowDownOutlined, ArrowUpOutlined, BranchesOutlined, DeleteOutlined, EditOutlined } from '@ant-design/icons';
import { Button } from 'antd';
import { ACTIONS, Badge, DataTable, Empty, IconButton, formatNumber } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import type { Rule } from '../entities.ts';
import { CONDITIONS, KINDS, RuleDialog, WEIGHTS } from './RuleDialog.tsx';
import { t } from './text.ts';
import { PREFERENCES, PURPOSES, RANKINGS } from './words.ts';

const VALUES: Record<string, Record<string, string>> = {
  files: KINDS,
  light: WEIGHTS,
  preference: PREFERENCES,
  purpose: PURPOSES,
};

const conditionsOf = ({ when }: Rule): string[] =>
  Object.entries(when).map(([key, value]) => {
    const shown = typeof value === 'number' ? formatNumber(value) : (VALUES[key]?.[String(value)] ?? String(value));
    return `${CONDITIONS[key as keyof Rule['when']]}: ${shown}`;
  });

export function Rules({ rules, change }: { rules: Rule[]; change(rules: Rule[]): void }): ReactNode {
  const [editing, setEditing] = useState<number>();
  const swap = (a: number, b: number): void => change(rules.with(a, rules[b]!).with(b, rules[a]!));
  return (
    <div className="stack">
      <div className="row">
        <span className="muted grow">{t('The first rule that matches and has a usable model decides.')}</span>
        <Button onClick={() => setEditing(rules.length)}>{t('Add a rule')}</Button>
      </div>
      <DataTable<Rule & { at: number }>
        from={{ data: rules.map((rule, at) => ({ ...rule, at })), reload: async () => undefined }}
        rowKey="at"
        empty={
          <Empty icon={<BranchesOutlined />} title={t('No rules yet')}>
            {t('A rule can send long conversations, images or one kind of sub-agent to a model of their own.')}
          </Empty>
        }
        columns={[
          { title: t('Name'), dataIndex: 'name' },
          {
            title: t('When'),
            responsive: ['md'],
            render: (_, rule) => (
              <span className="row">
                {conditionsOf(rule).map((text) => (
                  <Badge key={text}>{text}</Badge>
                ))}
                {conditionsOf(rule).length === 0 && t('Every turn')}
              </span>
            ),
          },
          {
            title: t('Models'),
            render: (_, { models, by = 'order' }) => (
              <>
                <div className="plain-text">{models.join(', ')}</div>
                {models.length > 1 && <div className="muted small">{RANKINGS[by]}</div>}
              </>
            ),
          },
          {
            ...ACTIONS,
            render: (_, { name, at }) => (
              <>
                <IconButton
                  label={t('Move {{name}} up', { name })}
                  icon={<ArrowUpOutlined aria-hidden />}
                  disabled={at === 0}
                  onClick={() => swap(at, at - 1)}
                />
                <IconButton
                  label={t('Move {{name}} down', { name })}
                  icon={<ArrowDownOutlined aria-hidden />}
                  disabled={at === rules.length - 1}
                  onClick={() => swap(at, at + 1)}
                />
                <IconButton
                  label={t('Edit {{name}}', { name })}
                  icon={<EditOutlined aria-hidden />}
                  onClick={() => setEditing(at)}
                />
                <IconButton
                  label={t('Remove {{name}}', { name })}
                  icon={<DeleteOutlined aria-hidden />}
                  onClick={() => change(rules.toSpliced(at, 1))}
                />
              </>
            ),
          },
        ]}
      />
      {editing !== undefined && (
        <RuleDialog
          rule={rules[editing]}
          apply={(rule) => change(rules.toSpliced(editing, 1, rule))}
          close={() => setEditing(undefined)}
        />
      )}
    </div>
  );
}

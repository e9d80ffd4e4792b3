import { DeleteOutlined, SafetyOutlined } from '@ant-design/icons';
import {
  ACTIONS,
  Badge,
  DataTable,
  Empty,
  IconButton,
  api,
  formatTime,
  roleName,
  useAction,
  useMe,
  type Loading,
} from 'ffai-agent/sdk/ui';
import { type ReactNode } from 'react';
import { EFFECTS, setterOf, type Rule } from './data.ts';
import { t } from './text.ts';

const subjectOf = ({ role, member, memberName }: Rule): string =>
  [member && (memberName ?? t('A former member')), role && t('The role {{role}}', { role: roleName(role) })]
    .filter(Boolean)
    .join(' · ') || t('Everyone');

export function RuleList({ rules }: { rules: Loading<Rule[]> }): ReactNode {
  const [{ base, can }, act] = [useMe(), useAction()];
  const remove = (rule: Rule): void =>
    void act(() => api.request('DELETE', `${base}/rules/${rule.id}`), {
      confirm: t('Delete this rule?'),
      consequence: t('“{{effect}} {{rule}}” stops applying at once, running turns included.', {
        effect: EFFECTS[rule.effect].label,
        rule: rule.rule,
      }),
      verb: t('Delete'),
      danger: true,
    });
  return (
    <DataTable<Rule>
      from={{ ...rules, data: rules.data?.toSorted((a, b) => b.setAt.localeCompare(a.setAt)) }}
      rowKey="id"
      textOf={(rule) => [EFFECTS[rule.effect].label, rule.rule, rule.reason, subjectOf(rule)].join(' ')}
      empty={
        <Empty icon={<SafetyOutlined />} title={t('No rules yet')}>
          {t("Without rules, roles decide who has a tool, and the session's mode decides what is confirmed.")}
        </Empty>
      }
      columns={[
        {
          title: t('Rule'),
          render: (_, { effect, rule, reason }) => (
            <div className="policy-wrap">
              <Badge tone={EFFECTS[effect].tone}>{EFFECTS[effect].label}</Badge> <code>{rule}</code>
              <div className="muted">{reason}</div>
            </div>
          ),
        },
        { title: t('Applies to'), render: (_, rule) => subjectOf(rule) },
        {
          title: t('Set by'),
          responsive: ['md'],
          render: (_, rule) => (
            <>
              {setterOf(rule)}
              <div className="muted small">{formatTime(rule.setAt)}</div>
            </>
          ),
        },
        {
          ...ACTIONS,
          hidden: !can('rules.manage'),
          render: (_, rule) => (
            <IconButton
              label={t('Delete {{rule}}', { rule: rule.rule })}
              icon={<DeleteOutlined aria-hidden />}
              onClick={() => remove(rule)}
            />
          ),
        },
      ]}
    />
  );
}

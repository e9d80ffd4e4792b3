// A change to a plugin is previewed first, and confirmed if anyone would gain or lose something.
import { App } from 'antd';
import { Badge, api, formatNumber, useMe, useMembersPath } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { Member } from '../people/data.ts';
import { t } from '../text.ts';
import type { Details, Plugin } from './data.ts';

type Change = Partial<Pick<Details, 'enabled' | 'pilotRoles' | 'config'>>;
type Side = { count: number; members: string[] };
type Preview = Record<'tools' | 'permissions', { name: string; gained: Side; lost: Side }[]>;
type Group = Side & { isLoss: boolean; tools: string[]; permissions: string[] };

const NAMED = 5;

/** What the same people gain, or lose, is told once. */
function groupsIn(preview: Preview): Group[] {
  const groups = new Map<string, Group>();
  for (const side of ['lost', 'gained'] as const)
    for (const kind of ['tools', 'permissions'] as const)
      for (const {
        name,
        [side]: { count, members },
      } of preview[kind]) {
        const key = [side, count, members].join();
        if (count > 0 && !groups.has(key))
          groups.set(key, { count, members: members.slice(0, NAMED), isLoss: side === 'lost', tools: [], permissions: [] });
        groups.get(key)?.[kind].push(name);
      }
  return [...groups.values()];
}

function Effect({
  group: { count, members, isLoss, tools, permissions },
  people,
}: {
  group: Group;
  people: Member[];
}): ReactNode {
  const [names, number] = [people.filter(({ id }) => members.includes(id)).map(({ name }) => name), formatNumber(count)];
  const [one, many] = isLoss
    ? [t('1 member loses'), t('{{number}} members lose', { number })]
    : [t('1 member gains'), t('{{number}} members gain', { number })];
  return (
    <div className="orgs-wrap">
      <Badge tone={isLoss ? 'bad' : 'good'}>{count === 1 ? one : many}</Badge>{' '}
      <span className="muted">{[...names, ...(names.length > 0 && count > names.length ? ['…'] : [])].join(', ')}</span>
      {tools.length > 0 && (
        <div>
          {t('Tools:')} <code>{tools.join(', ')}</code>
        </div>
      )}
      {permissions.length > 0 && (
        <div>
          {t('Permissions:')} <code>{permissions.join(', ')}</code>
        </div>
      )}
    </div>
  );
}

/** Resolves with whether the change was made. What is left out of it stays as it is. */
export function useChange({ id, ...plugin }: Plugin): (change: Change) => Promise<boolean> {
  const [{ base }, listed, { modal, message }] = [useMe(), useMembersPath(), App.useApp()];

  return async (change) => {
    const body = { enabled: plugin.enabled, pilotRoles: plugin.pilotRoles, ...change };
    const [isEnding, isStarting] = [plugin.enabled && !body.enabled, !plugin.enabled && body.enabled];
    const groups = groupsIn(await api.request<Preview>('POST', `${base}/plugins/${id}/preview`, body));

    if (groups.length > 0 || isEnding) {
      const ids = [...new Set(groups.flatMap(({ members }) => members))].slice(0, 100).join();
      const people = ids && listed ? await api.all<Member>(`${listed}?ids=${ids}`) : [];
      const [title, okText] = isEnding
        ? [t('Switch {{id}} off?', { id }), t('Switch off')]
        : isStarting
          ? [t('Switch {{id}} on?', { id }), t('Switch on')]
          : [t('Change {{id}}?', { id }), t('Confirm')];
      const content = (
        <div className="stack">
          {groups.map((group, at) => (
            <Effect key={at} group={group} people={people} />
          ))}
          {isEnding && <span>{t('It stops at once, also for those who are using it. Its data and settings are kept.')}</span>}
        </div>
      );
      if (
        !(await modal.confirm({
          title,
          content,
          okText,
          okButtonProps: { danger: isEnding },
          cancelText: t('Cancel'),
          width: 520,
        }))
      )
        return false;
    }

    await api.request('PUT', `${base}/plugins/${id}`, body);
    void message.success(isEnding ? t('{{id}} is off', { id }) : isStarting ? t('{{id}} is on', { id }) : t('Saved'));
    return true;
  };
}

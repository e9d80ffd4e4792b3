import { CheckOutlined, DownOutlined } from '@ant-design/icons';
import { Button, Dropdown } from 'antd';
import type { PermissionMode } from 'ffai-agent/sdk/client';
import { formatNumber, useAll, useApi } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { t } from '../text.ts';

export type Mode = PermissionMode | 'plan';

interface Option {
  key: string;
  name: string;
  note?: string;
}

const MODES: Record<Mode, [name: string, note: string]> = {
  default: [t('Ask first'), t('Reads freely, and asks before any change')],
  accept_edits: [t('Allow changes'), t('Asks only before what cannot be undone')],
  bypass: [t('Never ask'), t('Runs everything that you may run')],
  plan: [t('Plan'), t('Changes nothing until you approve its plan')],
  read_only: [t('Read only'), t('Changes nothing')],
  ask_every_time: [t('Ask always'), t('Asks before reading, too')],
};

/** The model that the member picked for a session, in this browser. */
export const choiceFor = (session: string): string | undefined => localStorage.getItem(`ffai.model.${session}`) ?? undefined;
export const saveChoice = (session: string, model?: string): void =>
  model ? localStorage.setItem(`ffai.model.${session}`, model) : localStorage.removeItem(`ffai.model.${session}`);

function Picker({
  label,
  value,
  options,
  pick,
  onOpen,
}: {
  label: string;
  value: string;
  options: Option[];
  pick(key: string): void;
  onOpen?(): void;
}): ReactNode {
  const items = options.map(({ key, name, note }) => ({
    key,
    extra: key === value && <CheckOutlined aria-label={t('Chosen')} />,
    label: (
      <span className="found">
        {name}
        <span className="muted small">{note}</span>
      </span>
    ),
  }));
  return (
    <Dropdown
      trigger={['click']}
      placement="topLeft"
      autoFocus
      destroyOnHidden
      rootClassName="picker"
      menu={{ items, onClick: ({ key }) => pick(key) }}
      onOpenChange={onOpen}
    >
      <Button type="text" size="small" className="picked" aria-haspopup="menu">
        <span className="unseen">{label}</span>
        <span className="clipped">{options.find(({ key }) => key === value)?.name ?? value}</span>
        <DownOutlined aria-hidden />
      </Button>
    </Dropdown>
  );
}

export function ModePicker({ mode, pick }: { mode: Mode; pick(mode: Mode): void }): ReactNode {
  const allowed = [mode, 'plan', ...(useApi<{ modes: Mode[] }>('/api/me/modes').data?.modes ?? [])];
  const options = Object.entries(MODES).flatMap(([key, [name, note]]) => (allowed.includes(key) ? { key, name, note } : []));
  return <Picker label={t('Mode:')} value={mode} options={options} pick={(key) => pick(key as Mode)} />;
}

/** The list is read when it is first opened, since that may ask each endpoint. */
export function ModelPicker({
  model = 'auto',
  folder,
  pick,
}: {
  model?: string;
  folder?: string;
  pick(model?: string): void;
}): ReactNode {
  const [isWanted, setWanted] = useState(false);
  const { data: models = [] } = useAll<{ name: string; region?: string; window: number; isEmbedding: boolean }>(
    isWanted ? `/api/models${folder ? `?folder=${folder}` : ''}` : undefined,
  );
  const options = models
    .filter(({ isEmbedding }) => !isEmbedding)
    .map(({ name, region, window }) => ({
      key: name,
      name,
      note: [region, t('{{tokens}} tokens', { tokens: formatNumber(window) })].filter(Boolean).join(' · '),
    }));
  const automatic = { key: 'auto', name: t('Automatic'), note: t("By your organisation's rules") };
  return (
    <Picker
      label={t('Model:')}
      value={model}
      options={[automatic, ...options]}
      pick={(key) => pick(key === 'auto' ? undefined : key)}
      onOpen={() => setWanted(true)}
    />
  );
}

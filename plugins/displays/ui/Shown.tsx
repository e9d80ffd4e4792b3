// The canvas: one of the session's displays, large. `rest` is ID/VERSION, and without it the newest is shown.
import { BarChartOutlined } from '@ant-design/icons';
import { Select } from 'antd';
import { Empty, Loaded, formatTime, useAll, type CanvasProps } from 'ffai-agent/sdk/ui';
import { useEffect, type ReactNode } from 'react';
import { Drawing } from './Drawing.tsx';
import { useDisplay, type Item } from './stored.ts';
import { t } from './text.ts';
import { VersionPicker } from './VersionPicker.tsx';

function Large({ id, version, items, within }: { id: string; version?: number; items: Item[]; within: CanvasProps }): ReactNode {
  const item = items.find((candidate) => candidate.id === id);
  const stored = useDisplay(id, version ?? item?.versions);
  const open = (rest: string): void => within.openCanvas('shown', rest);
  return (
    <div className="stack display-large">
      <div className="row">
        <Select
          className="grow"
          aria-label={t('Display')}
          value={id}
          labelRender={() => stored.data?.title ?? item?.title}
          options={items.map(({ id: value, title, updatedAt }) => ({ value, label: `${title} · ${formatTime(updatedAt)}` }))}
          onChange={open}
        />
        {stored.data && <VersionPicker display={stored.data} pick={(picked) => open(`${id}/${picked}`)} />}
      </div>
      <Loaded from={stored}>{(display) => <Drawing display={display} within={within} />}</Loaded>
      <a className="small" href={`#/app/displays/${id}`}>
        {t('Share or delete')}
      </a>
    </div>
  );
}

export function Shown(props: CanvasProps): ReactNode {
  const list = useAll<Item>(`/api/displays?session=${props.session}`);
  useEffect(() => void list.reload(), [props.revision]);
  const [id, version] = props.rest.split('/');
  return (
    <Loaded from={list}>
      {(items) =>
        id || items[0] ? (
          <Large id={id || items[0]!.id} version={version ? Number(version) : undefined} items={items} within={props} />
        ) : (
          <Empty icon={<BarChartOutlined />} title={t('No displays yet')}>
            {t('Ask for a table, a chart or a form, and it is kept here.')}
          </Empty>
        )
      }
    </Loaded>
  );
}

import { Table, type TableColumnsType, type TableProps } from 'antd';
import { useState, type ReactNode } from 'react';
import { ActionButton } from './actions.tsx';
import type { Loading } from './api.ts';
import { Empty, Loaded } from './layout.tsx';
import { SearchBox } from './SearchBox.tsx';
import { t } from './words.ts';

interface Props<Row> extends Pick<TableProps<Row>, 'rowKey' | 'expandable' | 'rowSelection'> {
  from: Loading<Row[]> & { more?: () => Promise<unknown> };
  /** Give each a title, also the one for buttons. `responsive: ['md']` leaves one out on a phone. */
  columns: TableColumnsType<Row>;
  /** Shown in place of a table with no rows. */
  empty: ReactNode;
  /** Adds a box that keeps the rows whose text holds what is typed. */
  textOf?(row: Row): string;
}

export function DataTable<Row extends object>({ from, empty, textOf, ...table }: Props<Row>): ReactNode {
  const [wanted, setWanted] = useState('');
  const keeps = (row: Row): boolean => !textOf || textOf(row).toLowerCase().includes(wanted.trim().toLowerCase());
  return (
    <Loaded from={from}>
      {(rows) =>
        rows.length === 0 ? (
          empty
        ) : (
          <div className="stack">
            {textOf && <SearchBox value={wanted} onChange={setWanted} />}
            <div className="data-table" tabIndex={0}>
              <Table<Row>
                size="middle"
                {...table}
                dataSource={rows.filter(keeps)}
                pagination={!from.more && rows.length > 100 && { pageSize: 100, showSizeChanger: false }}
                locale={{ emptyText: <Empty title={t('Nothing matches')} /> }}
              />
            </div>
            {from.more && (
              <ActionButton className="centred" run={from.more}>
                {t('Show more')}
              </ActionButton>
            )}
          </div>
        )
      }
    </Loaded>
  );
}

import { Button, Space, type TableColumnType } from 'antd';
import { ACTIONS, ActionButton } from 'ffai-agent/sdk/ui';
import { t } from './text.ts';

interface Buttons<Row> {
  nameOf(row: Row): string;
  edit(row: Row): void;
  remove(row: Row): Promise<unknown>;
  /** What holds once a row is removed. */
  consequence: string;
}

export const buttonsColumn = <Row,>({ nameOf, edit, remove, consequence }: Buttons<Row>): TableColumnType<Row> => ({
  ...ACTIONS,
  render: (_, row) => (
    <Space>
      <Button size="small" aria-label={t('Edit {{name}}', { name: nameOf(row) })} onClick={() => edit(row)}>
        {t('Edit')}
      </Button>
      <ActionButton
        size="small"
        aria-label={t('Reset {{name}}', { name: nameOf(row) })}
        confirm={t('Reset {{name}}?', { name: nameOf(row) })}
        consequence={consequence}
        run={() => remove(row)}
      >
        {t('Reset')}
      </ActionButton>
    </Space>
  ),
});

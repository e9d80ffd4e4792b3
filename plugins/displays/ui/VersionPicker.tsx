import { Select } from 'antd';
import type { RenderedDisplay } from 'ffai-agent/sdk';
import type { ReactNode } from 'react';
import { t } from './text.ts';

export function VersionPicker({ display, pick }: { display: RenderedDisplay; pick(version: number): void }): ReactNode {
  const options = Array.from({ length: display.versions }, (_, back) => display.versions - back).map((version) => ({
    value: version,
    label: t('Version {{version}}', { version }),
  }));
  return (
    display.versions > 1 && (
      <Select aria-label={t('Version')} popupMatchSelectWidth={false} value={display.version} options={options} onChange={pick} />
    )
  );
}

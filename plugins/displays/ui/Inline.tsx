import { ExpandOutlined } from '@ant-design/icons';
import { Badge, IconButton, Loaded, hasStatus, type DisplayProps } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { Drawing } from './Drawing.tsx';
import { useDisplay } from './stored.ts';
import { t } from './text.ts';

export function Inline({ id, version, ...within }: DisplayProps): ReactNode {
  const stored = useDisplay(id, version);
  if (hasStatus(stored.error, 404)) return <p className="muted">{t('This display has been deleted.')}</p>;
  return (
    <Loaded from={stored}>
      {(display) => (
        <div className="display" role="group" aria-label={display.title}>
          <div className="row display-head">
            <strong className="grow">{display.title}</strong>
            {version > 1 && <Badge>{t('Version {{version}}', { version })}</Badge>}
            <IconButton
              size="small"
              label={t('Open in the canvas')}
              icon={<ExpandOutlined />}
              onClick={() => within.openCanvas('shown', `${id}/${version}`)}
            />
          </div>
          <Drawing display={display} within={within} />
        </div>
      )}
    </Loaded>
  );
}

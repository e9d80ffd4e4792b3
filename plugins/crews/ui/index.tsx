import { TeamOutlined } from '@ant-design/icons';
import { Empty, Loaded, useApi, type CanvasProps, type Pages } from 'ffai-agent/sdk/ui';
import { useEffect, type ReactNode } from 'react';
import type { CrewStatus } from '../views.ts';
import './crews.css';
import { Status } from './Status.tsx';
import { t } from './text.ts';

const LOOK_MS = 1500;

type Reply = { crew: CrewStatus | null };

/** A crew that has just ended may still be giving up its tasks. */
const refreshInterval = ({ crew }: Reply = { crew: null }): number =>
  crew && (!crew.ended || crew.tasks.running > 0) ? LOOK_MS : 0;

function Crew({ session, revision }: CanvasProps): ReactNode {
  const path = `/api/sessions/${session}/crew`;
  const status = useApi<Reply>(path, { refreshInterval });
  useEffect(() => void status.reload(), [revision]);
  return (
    <Loaded from={status}>
      {({ crew }) =>
        crew ? (
          <Status crew={crew} path={path} />
        ) : (
          <Empty icon={<TeamOutlined />} title={t('No crew yet')}>
            {t('For long work with many parts, ask for a crew. Its agents take tasks one by one and write to each other.')}
          </Empty>
        )
      }
    </Loaded>
  );
}

export default { crew: Crew } satisfies Pages;

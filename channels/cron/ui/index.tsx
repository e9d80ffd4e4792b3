import type { PageProps, Pages } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { ScheduleList } from './ScheduleList.tsx';
import { SchedulePage } from './SchedulePage.tsx';
import './schedules.css';

const Schedules = ({ rest }: PageProps): ReactNode => (rest ? <SchedulePage key={rest} id={rest} /> : <ScheduleList />);

export default { schedules: Schedules } satisfies Pages;

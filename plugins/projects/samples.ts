import type { Member } from 'ffai-agent/sdk';
import type { NewProject, Projects } from './projects.ts';

/** Each with its owner's place among the sample members. */
const SAMPLES: readonly (readonly [owner: number, project: NewProject])[] = [
  [0, { name: 'Sample project: staff handbook', status: 'done', statusNote: 'Published to all sample staff.' }],
  [
    1,
    {
      name: 'Sample project: new website',
      status: 'active',
      statusNote: 'The design is agreed, and half of the pages are written.',
    },
  ],
  [1, { name: 'Sample project: 示例培训计划', description: 'A fictitious training plan. 这是虚构的示例数据。' }],
  [2, { name: 'Sample project: office move', status: 'at_risk', statusNote: 'It waits for the approval of the removal costs.' }],
];

/** The fixed idempotency keys make a second run add nothing. */
export async function addSamples(projects: Projects, org: string, members: readonly Member[]): Promise<string> {
  for (const [index, [owner, project]] of SAMPLES.entries())
    await projects.create({ org, member: members[owner]! }, project, `sample-${index}`);
  return [
    `${SAMPLES.length} sample projects. The admin sees all, and each colleague their own.`,
    'call projects_search {"status": "at_risk"}',
    'call projects_create {"name": "My first project"}',
  ].join('\n');
}

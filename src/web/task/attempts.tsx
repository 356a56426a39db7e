import type { JSX } from 'preact';
import type { Status } from '../../api/response.js';
import type { Run } from '../../server/shapes.js';
import { clock, dotted } from '../format.js';
import { Empty } from '../parts/page.js';
import { StatusBadge } from '../parts/status.js';
import { type Column, Table } from '../parts/table.js';
import { costOf, When } from '../parts/values.js';
import type { Task } from './use-task.js';

const COLUMNS: Column<Run>[] = [
  { name: 'Outcome', cell: ({ status }) => <StatusBadge status={status as Status} /> },
  { name: 'Step', cell: ({ step, agent, model }) => step ?? dotted(agent, model) },
  { name: 'Detail', kind: 'wide', cell: ({ cause, detail }) => dotted(cause, detail) },
  { name: 'Ended', kind: 'figure', cell: ({ ended_at }) => <When at={ended_at} /> },
  { name: 'Took', kind: 'figure', cell: ({ duration_ms }) => clock(duration_ms) },
  { name: 'Cost', kind: 'figure', cell: ({ usage }) => costOf(usage) },
];

export function Attempts({ task: { runs } }: { task: Task }): JSX.Element {
  if (runs.length === 0) return <Empty title="No attempt has ended yet" />;
  return <Table label="Attempts" columns={COLUMNS} items={runs} />;
}

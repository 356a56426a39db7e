import type { JSX } from 'preact';
import type { Totals, UsageReply } from '../../api/replies.js';
import { whole } from '../format.js';
import { type Column, Table } from '../parts/table.js';
import { amountOf, COST, type Measure, RUNS, stackOf, TOKENS } from './measures.js';

export type UsageRow = NonNullable<UsageReply['rows']>[number];

const HEADS = { day: 'Day', agent: 'Agent', model: 'Model' };

/** A table that is its own chart. */
export function Breakdown({ by, rows }: { by: keyof typeof HEADS; rows: UsageRow[] }): JSX.Element {
  const barred = (measure: Measure): Column<UsageRow> => {
    const most = Math.max(...rows.map((row) => amountOf(measure, row)));
    return { name: measure.name, cell: (row) => <Bar measure={measure} totals={row} most={most} /> };
  };
  const columns: Column<UsageRow>[] = [
    { name: HEADS[by], cell: (row) => <span class="row-name">{row[by]}</span> },
    barred(COST),
    barred(TOKENS),
    barred(RUNS),
    { name: 'Completed', kind: 'figure', cell: ({ counts }) => whole(counts.completed ?? 0) },
    { name: 'Failed', kind: 'figure', cell: ({ counts }) => whole(counts.failed ?? 0) },
  ];
  return <Table label={`Usage by ${by}`} columns={columns} items={rows} />;
}

function Bar({ measure, totals, most }: { measure: Measure; totals: Totals; most: number }): JSX.Element {
  const amount = amountOf(measure, totals);
  return (
    <span class="bar">
      <span class="figure">{amount > 0 ? measure.format(amount) : '–'}</span>
      <svg aria-hidden="true">
        {stackOf(measure, totals, most).map(({ tone, from, size }) => (
          <rect key={tone} class={`tone-${tone}`} x={`${from}%`} width={`${size}%`} height="100%" />
        ))}
      </svg>
    </span>
  );
}

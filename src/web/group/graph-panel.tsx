import type { JSX } from 'preact';
import type { Listing } from '../api/use-rows.js';
import { counted } from '../format.js';
import { Button } from '../parts/button.js';
import { Empty, Panel } from '../parts/page.js';
import { Graph } from './graph.js';

export const MOST_NODES = 3000;

/** All of a graph or none of it: in a part, a task whose inputs are missing would seem to wait for nothing. */
export function GraphPanel({ rows, total, onDraw }: Listing & { onDraw(): void }): JSX.Element | null {
  if (!rows.some(({ after, sender }) => after?.length || sender)) return null;
  return (
    <Panel title={rows[0]?.member ? 'Messages' : 'Plan'}>
      {rows.length >= total ? (
        <Graph rows={rows} />
      ) : (
        <Empty title={`A graph of ${counted(total, 'task')}`}>
          {total > MOST_NODES ? (
            'That is too many to draw. Filter the list by status.'
          ) : (
            <Button onClick={onDraw}>Draw it</Button>
          )}
        </Empty>
      )}
    </Panel>
  );
}

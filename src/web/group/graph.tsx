import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Row } from '../../server/shapes.js';
import { dotted, whole } from '../format.js';
import { Icon } from '../parts/icon.js';
import { Scroller } from '../parts/page.js';
import { STATUS_NAMES } from '../parts/status.js';
import { taskLink } from '../state/route.js';
import { titleOf, workerOf } from '../tasks/wording.js';
import { layOut, type Spot } from './layout.js';

const ROOMY = { width: 216, height: 52, across: 258, down: 66 };
const DENSE = { width: 150, height: 26, across: 190, down: 31 };
const [MOST_ROOMY_NODES, MOST_EDGES, MARGIN] = [24, 1500, 16];

export function Graph({ rows }: { rows: Row[] }): JSX.Element {
  const spots = useMemo(() => layOut(rows), [rows]);
  const size = spots.length > MOST_ROOMY_NODES ? DENSE : ROOMY;
  const [xOf, yOf] = [
    (spot: Spot): number => MARGIN + spot.column * size.across,
    (spot: Spot): number => MARGIN + spot.place * size.down,
  ];
  const edges = spots.flatMap((to) => to.inputs.map((from) => ({ from, to })));
  const arrows = edges.slice(0, MOST_EDGES).map(({ from, to }) => {
    const [y1, y2, end] = [yOf(from) + size.height / 2, yOf(to) + size.height / 2, xOf(to) - 2];
    const start = xOf(from) + size.width;
    const bend = (start + end) / 2;
    return `M${start} ${y1}C${bend} ${y1} ${bend - 4} ${y2} ${end} ${y2}m-5 -4l5 4l-5 4`;
  });
  return (
    <Scroller aria-label="Graph" class="graph">
      {edges.length > MOST_EDGES && <small>{`${whole(MOST_EDGES)} of ${whole(edges.length)} arrows are drawn.`}</small>}
      {/* biome-ignore lint/a11y/noSvgWithoutTitle: it is no image, and each link in it has a name */}
      <svg
        width={Math.max(...spots.map(xOf)) + size.width + MARGIN}
        height={Math.max(...spots.map(yOf)) + size.height + MARGIN}
      >
        <path class="edges" d={arrows.join('')} />
        {spots.map((spot) => (
          <foreignObject key={spot.row.key} x={xOf(spot)} y={yOf(spot)} width={size.width} height={size.height}>
            <GraphNode spot={spot} isDense={size === DENSE} />
          </foreignObject>
        ))}
      </svg>
    </Scroller>
  );
}

const labelOf = (row: Row): string => (row.member ? titleOf(row) : (row.name ?? titleOf(row)));

function GraphNode({ spot: { row, inputs }, isDense }: { spot: Spot; isDense: boolean }): JSX.Element {
  const state = dotted(STATUS_NAMES[row.status], workerOf(row));
  const after = inputs.slice(0, 5).map((input) => labelOf(input.row));
  const name = dotted(labelOf(row), state, after.length > 0 && `after ${after.join(', ')}`);
  return (
    <a class={`node tone-${row.status}`} href={taskLink(row.key)} title={name} aria-label={name}>
      <Icon name={row.status} />
      <span class="clipped">{labelOf(row)}</span>
      {!isDense && <small class="clipped">{state}</small>}
    </a>
  );
}

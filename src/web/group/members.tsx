import type { JSX } from 'preact';
import { useRows } from '../api/use-rows.js';
import { StatusFilter } from '../parts/filters.js';
import { Loaded } from '../parts/notice.js';
import { Empty, Panel } from '../parts/page.js';
import { ShowMore, useLimit } from '../parts/paging.js';
import { TaskRow } from '../tasks/task-row.js';

export function Members({ id, status }: { id: string; status?: string }): JSX.Element {
  const [limit, showMore] = useLimit(60, status);
  return (
    <Panel title="Tasks" tools={<StatusFilter />}>
      <Loaded from={useRows({ group: id, status }, limit)}>
        {({ rows, total }) => (
          <>
            <ul class="rows">
              {rows.map((row) => (
                <TaskRow key={row.key} row={row} />
              ))}
            </ul>
            <ShowMore shown={rows.length} total={total} onMore={showMore} />
            {total === 0 && <Empty title="No task of this group has that status" />}
          </>
        )}
      </Loaded>
    </Panel>
  );
}

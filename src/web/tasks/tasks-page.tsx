import type { JSX } from 'preact';
import { isFinishedStatus } from '../../api/response.js';
import { useHealth } from '../api/health.js';
import { useRows } from '../api/use-rows.js';
import { Filters, StatusFilter } from '../parts/filters.js';
import { Loaded } from '../parts/notice.js';
import { Empty, Page } from '../parts/page.js';
import { ShowMore, useLimit } from '../parts/paging.js';
import type { Route } from '../state/route.js';
import { ProjectList } from './project-list.js';
import { Strip } from './strip.js';

export function TasksPage({ query: { status, project, agent, q } }: Route): JSX.Element {
  const filter = { status, project, agent, q };
  const [limit, showMore] = useLimit(60, JSON.stringify(filter));
  const listing = useRows(filter, limit);
  return (
    <Page title="Tasks" tools={useHealth()?.loading && <small>Reading older tasks…</small>}>
      <Strip />
      <Filters subject="tasks">
        <StatusFilter />
      </Filters>
      <Loaded from={listing}>
        {({ rows, total }) => (
          <>
            {/* Apart, lest one project's past push another's work off the screen. */}
            <ProjectList title="Unfinished" rows={rows.filter(({ status }) => !isFinishedStatus(status))} />
            <ProjectList title="Finished" rows={rows.filter(({ status }) => isFinishedStatus(status))} />
            <ShowMore shown={rows.length} total={total} onMore={showMore} />
            {total === 0 && <NoTasks isFiltered={Object.values(filter).some(Boolean)} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function NoTasks({ isFiltered }: { isFiltered: boolean }): JSX.Element {
  return isFiltered ? (
    <Empty title="No task matches">
      <a href="#/tasks">Clear the filters</a>
    </Empty>
  ) : (
    <Empty title="No tasks yet">
      Choose “Run a task”, or type <code>subagent-cli run -- "PROMPT"</code> in any project. It shows here at once.
    </Empty>
  );
}

import type { FunctionComponent, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { AgentsPage } from '../agents/agents-page.js';
import { HealthContext, useLiveHealth } from '../api/health.js';
import { connection } from '../api/stream.js';
import { BoardPage } from '../board/board-page.js';
import { EventsPage } from '../events/events-page.js';
import { GroupPage } from '../group/group-page.js';
import { HooksPage } from '../hooks/hooks-page.js';
import { Button } from '../parts/button.js';
import { Confirmation } from '../parts/confirm.js';
import { Notice, Warnings } from '../parts/notice.js';
import { Page } from '../parts/page.js';
import { PersonasPage } from '../personas/personas-page.js';
import { useCell } from '../state/cell.js';
import { type Route, useRoute } from '../state/route.js';
import { TaskPage } from '../task/task-page.js';
import { TasksPage } from '../tasks/tasks-page.js';
import { UsagePage } from '../usage/usage-page.js';
import { Sidebar } from './sidebar.js';

const PAGES = new Map<string, FunctionComponent<Route>>([
  ['tasks', TasksPage],
  ['task', TaskPage],
  ['group', GroupPage],
  ['board', BoardPage],
  ['personas', PersonasPage],
  ['hooks', HooksPage],
  ['agents', AgentsPage],
  ['usage', UsagePage],
  ['events', EventsPage],
]);

function NoSuchPage(): JSX.Element {
  return <Page title="There is no such page" lead={<a href="#/tasks">Go to the tasks</a>} />;
}

export function Frame(): JSX.Element {
  const [route, health, main] = [useRoute(), useLiveHealth(), useRef<HTMLElement>(null)];
  const [Shown, place] = [PAGES.get(route.view) ?? NoSuchPage, `${route.view}/${route.id}`];
  const focusPage = (): void => main.current?.focus({ preventScroll: true });
  const placeBefore = useRef(place);
  // As after a page load, reading starts again at the top.
  useLayoutEffect(() => {
    if (placeBefore.current === place) return;
    placeBefore.current = place;
    scrollTo(0, 0);
    focusPage();
  }, [place]);
  return (
    <HealthContext.Provider value={health}>
      <div class="skip">
        <Button onClick={focusPage}>Skip to the content</Button>
      </div>
      <div class="frame">
        <Sidebar />
        <main ref={main} tabIndex={-1}>
          {useCell(connection) === 'lost' && (
            <div class="banner">
              <Notice tone="warning" title="Connection lost">
                <p>Trying again. Tasks go on without the server, so this page may be out of date.</p>
              </Notice>
            </div>
          )}
          <Warnings of={health?.warnings} />
          <Shown key={place} {...route} />
        </main>
      </div>
      <Confirmation />
    </HealthContext.Provider>
  );
}

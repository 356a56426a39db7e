import type { JSX } from 'preact';
import type { Status } from '../../api/response.js';
import type { Happening } from '../../server/shapes.js';
import { useResource, useTaskChanges } from '../api/use-resource.js';
import { dotted, folderName, moment } from '../format.js';
import { Filters } from '../parts/filters.js';
import { Loaded } from '../parts/notice.js';
import { Empty, Page } from '../parts/page.js';
import { ShowMore, useLimit } from '../parts/paging.js';
import { type Route, taskLink, withQuery } from '../state/route.js';

const TONES: Partial<Record<Happening['type'], Status | 'warning'>> = {
  started: 'running',
  completed: 'completed',
  failed: 'failed',
  held: 'held',
  warning: 'warning',
};

export function EventsPage({ query: { q, project, agent } }: Route): JSX.Element {
  const path = withQuery('events', { q, project, agent });
  const [limit, showMore] = useLimit(100, path);
  const events = useResource<Happening[]>(withQuery('events', { q, project, agent, limit }), 1000);
  useTaskChanges(events.reload);
  return (
    <Page title="Events" lead="What has happened to all tasks, newest first.">
      <Filters subject="events" />
      <Loaded from={events}>
        {(all) =>
          all.length > 0 ? (
            <section class="panel" aria-label="Event log">
              <ol class="rows">
                {all.map((event, index) => (
                  <EventRow key={index} event={event} />
                ))}
              </ol>
              {all.length >= limit && <ShowMore shown={all.length} onMore={showMore} />}
            </section>
          ) : (
            <Empty title={path === 'events' ? 'Nothing has happened yet' : 'No event matches'}>
              Each start, outcome and warning of a task is listed here.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function EventRow({ event: { at, type, key, task_id, text, agent, project } }: { event: Happening }): JSX.Element {
  return (
    <li class="event">
      <time dateTime={at}>{moment(at)}</time>
      <span class={`status tone-${TONES[type] ?? 'queued'}`}>{type}</span>
      <a class="code clipped" href={taskLink(key)}>
        {task_id}
      </a>
      <span class="text">{text !== agent && text}</span>
      <small class="clipped">{dotted(agent, folderName(project))}</small>
    </li>
  );
}

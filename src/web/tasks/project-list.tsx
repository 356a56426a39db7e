import type { JSX } from 'preact';
import type { LiveRow } from '../api/use-rows.js';
import { folderName } from '../format.js';
import { groupTitleOf } from '../group/title.js';
import { Icon } from '../parts/icon.js';
import { groupLink } from '../state/route.js';
import { TaskRow } from './task-row.js';

/** In the order of each one's first row, so that what is at work comes first. */
function gathered(rows: LiveRow[], keyOf: (row: LiveRow) => string): [string, LiveRow[]][] {
  const found = new Map<string, LiveRow[]>();
  for (const row of rows) found.get(keyOf(row))?.push(row) ?? found.set(keyOf(row), [row]);
  return [...found];
}

export function ProjectList({ title, rows }: { title: string; rows: LiveRow[] }): JSX.Element | null {
  if (rows.length === 0) return null;
  return (
    <div class="projects">
      <h2>{title}</h2>
      {gathered(rows, ({ project }) => project).map(([project, own]) => (
        <section key={project} class="panel" aria-label={folderName(project)}>
          <header class="panel-head project">
            <Icon name="folder" />
            <h3>{folderName(project)}</h3>
            <small class="clipped">{project}</small>
            <div class="column-names" aria-hidden="true">
              <span>Agent</span>
              <span class="figure">When</span>
              <span class="figure">Duration</span>
              <span class="figure">Cost</span>
            </div>
          </header>
          <ul class="rows">
            {gathered(own, ({ group, key }) => group ?? key).map(([key, members]) =>
              members[0]?.group ? (
                <Group key={key} id={key} rows={members} />
              ) : (
                <TaskRow key={key} row={members[0] as LiveRow} />
              ),
            )}
          </ul>
        </section>
      ))}
    </div>
  );
}

function Group({ id, rows }: { id: string; rows: LiveRow[] }): JSX.Element {
  return (
    <li class="group">
      <a class="group-head" href={groupLink(id)}>
        <Icon name="group" />
        <span class="clipped">{groupTitleOf(id, rows)}</span>
        <span aria-hidden="true">›</span>
      </a>
      <ul class="rows">
        {rows.map((row) => (
          <TaskRow key={row.key} row={row} />
        ))}
      </ul>
    </li>
  );
}

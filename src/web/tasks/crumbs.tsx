import type { ComponentChildren, JSX } from 'preact';
import { folderName } from '../format.js';
import { withQuery } from '../state/route.js';

export function Crumbs({ project, children }: { project: string; children?: ComponentChildren }): JSX.Element {
  return (
    <nav class="crumbs" aria-label="Where this is">
      <a href="#/tasks">Tasks</a>
      <a href={withQuery('#/tasks', { project })}>{folderName(project)}</a>
      {children}
    </nav>
  );
}

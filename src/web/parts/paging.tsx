import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { whole } from '../format.js';
import { Button } from './button.js';

/** How many to show, and the way to more. Another `subject` starts again with one page. */
export function useLimit(pageSize: number, subject?: string): [limit: number, showMore: () => void] {
  const [grown, setGrown] = useState({ subject, pages: 1 });
  const pages = grown.subject === subject ? grown.pages : 1;
  return [pages * pageSize, () => setGrown({ subject, pages: pages + 1 })];
}

export function ShowMore({
  shown,
  total,
  onMore,
}: {
  shown: number;
  total?: number;
  onMore(): void;
}): JSX.Element | null {
  if (total !== undefined && shown >= total) return null;
  return (
    <div class="cluster more">
      <span class="muted">
        {total === undefined ? `The latest ${whole(shown)}` : `${whole(shown)} of ${whole(total)}`}
      </span>
      <Button onClick={onMore}>Show more</Button>
    </div>
  );
}

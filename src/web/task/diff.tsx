import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { read } from '../api/request.js';
import { useLoaded } from '../api/use-resource.js';
import { Loaded } from '../parts/notice.js';
import { Empty, Scroller } from '../parts/page.js';
import { ShowMore, useLimit } from '../parts/paging.js';
import type { Task } from './use-task.js';

const KINDS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };

/** Within a hunk, `--- a` is a removed line and no header. */
function classify(patch: string): { text: string; kind?: string }[] {
  let isInHunk = false;
  return patch
    .replace(/\n$/, '')
    .split('\n')
    .flatMap((text) => {
      const startsFile = text.startsWith('diff --git ');
      isInHunk = !startsFile && (isInHunk || text.startsWith('@@'));
      if (startsFile) return { text: /^diff --git a\/(.*) b\/\1$/.exec(text)?.[1] ?? text, kind: 'file' };
      if (isInHunk) return { text, kind: KINDS[text.charAt(0)] };
      return /^(index|---|\+\+\+) /.test(text) ? [] : { text, kind: 'about' };
    });
}

export function Diff({ task: { key, status, runs } }: { task: Task }): JSX.Element {
  const result = useLoaded(`${key} ${status} ${runs.length}`, (signal) => read<Task>(`tasks/${key}?diff`, signal));
  return (
    <Loaded from={result}>
      {({ diff }) =>
        diff ? (
          <Patch patch={diff} />
        ) : (
          <Empty title="No changes to show">Changes are recorded in a git repository, when an attempt ends.</Empty>
        )
      }
    </Loaded>
  );
}

function Patch({ patch }: { patch: string }): JSX.Element {
  const lines = useMemo(() => classify(patch), [patch]);
  const [limit, showMore] = useLimit(2000);
  return (
    <Scroller aria-label="Diff" class="diff code">
      {lines.slice(0, limit).map(({ text, kind }, index) => (
        <div key={index} class={kind}>
          {text}
        </div>
      ))}
      <ShowMore shown={limit} total={lines.length} onMore={showMore} />
    </Scroller>
  );
}

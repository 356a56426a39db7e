import type { Detail, Row } from '../../server/shapes.js';
import { read } from '../api/request.js';
import { useStream } from '../api/stream.js';
import { type Resource, useLoaded } from '../api/use-resource.js';
import { arrived, type LiveRow } from '../api/use-rows.js';
import { groupLink, redirect, taskLink } from '../state/route.js';

export type Task = Extract<Detail, Row> & LiveRow;

/** A name may come to mean another task, and a board's card may be a group's. Both lead on to their own address. */
async function readTask(id: string, signal: AbortSignal): Promise<Task | undefined> {
  const detail = await read<Detail>(`tasks/${id}`, signal);
  if ('key' in detail && detail.key === id) return arrived(detail);
  if ('key' in detail) redirect(taskLink(detail.key));
  else redirect(groupLink((await read<Row>(`tasks/${detail.tasks[0]?.task_id}`, signal)).group ?? id));
  return undefined;
}

export function useTask(id: string): Resource<Task | undefined> {
  const resource = useLoaded(id, (signal) => readTask(id, signal));
  useStream('task', (row) => {
    if (row.key !== id) return;
    resource.update((old) => {
      if (!old) return old;
      // A row has no answer, and only the first few files.
      const { prompt, runs, result, structured, changed_files, changed_files_omitted } = old;
      return { ...arrived(row), prompt, runs, result, structured, changed_files, changed_files_omitted };
    });
    resource.reload();
  });
  useStream('removed', ({ key }) => key === id && resource.reload());
  return resource;
}

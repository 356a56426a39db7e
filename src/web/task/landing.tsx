import type { JSX } from 'preact';
import type { ApplyReply } from '../../api/response.js';
import { counted } from '../format.js';
import { Notice, Trouble, Warnings } from '../parts/notice.js';
import { taskLink } from '../state/route.js';

/** What came of an apply. */
export function Landing({ reply }: { reply: Partial<ApplyReply> }): JSX.Element {
  const { applied, changed_files = [], changed_files_omitted = 0, conflicts = [], conflicts_omitted } = reply;
  const files = changed_files.length + changed_files_omitted;
  if (applied)
    return (
      <>
        <Notice tone="completed" title="Applied">
          <p>{files > 0 ? `${counted(files, 'file')} changed in your checkout.` : 'Nothing was left to change.'}</p>
        </Notice>
        <Warnings of={reply.warnings} />
      </>
    );
  return (
    <Trouble of={reply} title="Not applied">
      <ul>
        {conflicts.map(({ task_id, files, with: others }) => (
          <li key={task_id}>
            <a href={taskLink(task_id)}>{task_id}</a> conflicts{others && ` with ${others.join(', ')}`} in{' '}
            <code>{files.join(', ')}</code>
          </li>
        ))}
        {conflicts_omitted && <li>And {conflicts_omitted} more</li>}
      </ul>
    </Trouble>
  );
}

import type { JSX } from 'preact';
import { dotted } from '../format.js';
import { Notice, Trouble, Warnings } from '../parts/notice.js';
import { holdOf } from '../tasks/wording.js';
import { canApprove } from './commands.js';
import { GrantFacts } from './grant.js';
import { Landing } from './landing.js';
import type { Task } from './use-task.js';

/** All that a person should know before the answer. */
export function Remarks({ task }: { task: Task }): JSX.Element {
  const { status, error, detail, denied, review, overlaps = [], survivors, warnings = [] } = task;
  const isAboutApply = status === 'completed' && task.applied !== undefined;
  const more = [
    ...overlaps.map(
      ({ file, versions }) => `${file} was changed by ${versions.map((one) => one.task_id).join(' and ')}`,
    ),
    ...(survivors ? [`These processes could not be stopped: ${survivors.join(', ')}`] : []),
  ];
  return (
    <>
      {isAboutApply && <Landing reply={{ ...task, warnings: undefined }} />}
      {!isAboutApply && (error || detail) && (
        <Trouble
          of={canApprove(task) ? { action: task.action } : task}
          tone={error ? 'failed' : status === 'held' ? 'held' : 'queued'}
          title={holdOf(task)}
        >
          {task.grant && <GrantFacts grant={task.grant} />}
        </Trouble>
      )}
      <Warnings of={[...warnings, ...more]} />
      {denied && (
        <Notice tone="warning" title="Denied calls">
          <ul>
            {denied.map(({ tool, input, allow }, index) => (
              <li key={index}>
                {tool} {input && <code>{input}</code>} needs <code>{allow}</code>
              </li>
            ))}
          </ul>
        </Notice>
      )}
      {review && (
        <Notice
          tone={review.verdict === 'approve' ? 'completed' : 'warning'}
          title={`Review by ${review.agent}: ${review.verdict === 'approve' ? 'approved' : 'changes requested'}`}
        >
          <ul>
            {review.findings.map(({ severity, file, line, summary }, index) => (
              <li key={index}>{dotted(severity, file && (line ? `${file}:${line}` : file), summary)}</li>
            ))}
          </ul>
        </Notice>
      )}
    </>
  );
}

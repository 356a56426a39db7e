import type { JSX } from 'preact';
import { useAction } from '../api/use-action.js';
import type { LiveRow } from '../api/use-rows.js';
import { counted, dotted } from '../format.js';
import { ActionButton } from '../parts/button.js';
import { Trouble } from '../parts/notice.js';
import { StatusBadge } from '../parts/status.js';
import { costOf, When } from '../parts/values.js';
import { taskLink } from '../state/route.js';
import { canApprove, command } from '../task/commands.js';
import { GrantSummary } from '../task/grant.js';
import { Duration, Silence } from './clocks.js';
import { activityOf, holdOf, titleOf, workerOf } from './wording.js';

function newsOf(row: LiveRow): string | undefined {
  const files = (row.changed_files?.length ?? 0) + (row.changed_files_omitted ?? 0);
  const fate = row.is_applied ? 'applied' : row.has_worktree ? 'changed in a worktree' : 'changed';
  const changes = files > 0 ? `${counted(files, 'file')} ${fate}` : undefined;
  const inputs =
    row.status === 'queued' && row.after?.length ? `After ${counted(row.after.length, 'task')}` : undefined;
  return activityOf(row) ?? holdOf(row) ?? row.detail ?? inputs ?? changes;
}

export function TaskRow({ row }: { row: LiveRow }): JSX.Element {
  const action = useAction();
  const news = dotted(row.name, newsOf(row));
  return (
    <li class="row">
      <StatusBadge status={row.status} />
      <div class="row-main">
        <div class="row-text">
          <a class="clipped" href={taskLink(row.key)}>
            {titleOf(row)}
          </a>
          {news && <small class="clipped">{news}</small>}
          {row.grant && <GrantSummary grant={row.grant} />}
        </div>
        {row.status === 'running' && <Silence row={row} />}
        {canApprove(row) && (
          <ActionButton action={action} label={`Approve ${titleOf(row)}`} work={() => command(row.key, 'approve')}>
            Approve
          </ActionButton>
        )}
      </div>
      <span class="row-agent clipped">{workerOf(row)}</span>
      <span class="row-when figure">
        <When at={row.finished_at ?? row.created_at} />
      </span>
      <span class="row-clock figure">
        <Duration row={row} />
      </span>
      <span class="row-cost figure">{costOf(row.usage)}</span>
      <Trouble of={action.refusal} />
    </li>
  );
}

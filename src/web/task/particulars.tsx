import type { JSX } from 'preact';
import { whole } from '../format.js';
import { Panel, Scroller } from '../parts/page.js';
import { costOf, Facts, WebLink, When } from '../parts/values.js';
import { taskLink } from '../state/route.js';
import { Duration } from '../tasks/clocks.js';
import type { Task } from './use-task.js';

export function Particulars({ task }: { task: Task }): JSX.Element {
  const when = (at?: string): JSX.Element | undefined => (at ? <When at={at} /> : undefined);
  const code = (text?: string): JSX.Element | undefined => (text ? <code>{text}</code> : undefined);
  const tokens = (count?: number): string | undefined => (count ? whole(count) : undefined);
  const facts = {
    Agent: task.agent,
    Model: task.runs.findLast(({ step }) => !step)?.model ?? task.grant?.model,
    Access: task.grant?.access ?? task.access,
    Changes: task.is_applied && 'Applied',
    Submitted: when(task.created_at),
    Finished: when(task.finished_at),
    Expires: when(task.expires_at),
    'Limit resets': when(task.reset_at),
    Duration: task.duration_ms !== undefined && <Duration row={task} />,
    Cost: costOf(task.usage),
    'Tokens in': tokens(task.usage?.input_tokens),
    'Of them cached': tokens(task.usage?.cached_input_tokens),
    'Tokens out': tokens(task.usage?.output_tokens),
    'Pull request': task.pr_url && <WebLink url={task.pr_url}>{task.pr_url}</WebLink>,
    'Follow-up': task.follow_up && <a href={taskLink(task.follow_up)}>Open the latest</a>,
    'Sent by': task.sender && <a href={taskLink(task.sender)}>{task.from}</a>,
    Id: code(task.key),
    Branch: code(task.branch),
    Attach: code(task.attach),
    Worktree: code(task.workspace),
  };
  return (
    <aside class="stack">
      <Panel title="Details">
        <Facts of={facts} />
      </Panel>
      {!!task.changed_files?.length && (
        <Panel title="Changed files">
          <Scroller aria-label="Their names" class="prose text code short">
            {task.changed_files.join('\n')}
            {task.changed_files_omitted && `\nand ${whole(task.changed_files_omitted)} more`}
          </Scroller>
        </Panel>
      )}
    </aside>
  );
}

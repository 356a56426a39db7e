import type { JSX } from 'preact';
import { dotted } from '../format.js';
import { groupTitleOf } from '../group/title.js';
import { Loaded, Trouble } from '../parts/notice.js';
import { Page, Panel, Scroller } from '../parts/page.js';
import { StatusBadge } from '../parts/status.js';
import { changeQuery, groupLink, type Route } from '../state/route.js';
import { Silence } from '../tasks/clocks.js';
import { Crumbs } from '../tasks/crumbs.js';
import { activityOf, titleOf, workerOf } from '../tasks/wording.js';
import { Answer } from './answer.js';
import { Attempts } from './attempts.js';
import { canApply, canApprove, canCancel, canResume } from './commands.js';
import { Diff } from './diff.js';
import { FollowUp, useCanSend } from './follow-up.js';
import { Log } from './log.js';
import { Particulars } from './particulars.js';
import { Remarks } from './remarks.js';
import { useControls } from './use-controls.js';
import { type Task, useTask } from './use-task.js';

const TABS = [
  { name: 'Events', Content: Log },
  { name: 'Diff', Content: Diff },
  { name: 'Attempts', Content: Attempts },
] as const;

export function TaskPage({ id, query }: Route): JSX.Element {
  const resource = useTask(id);
  if (resource.trouble)
    return (
      <Page title={`Task ${id}`} lead={<a href="#/tasks">Go to the tasks</a>}>
        <Trouble of={resource.trouble} />
      </Page>
    );
  return <Loaded from={resource}>{(task) => task && <TaskView task={task} tab={query.tab} />}</Loaded>;
}

function TaskView({ task, tab }: { task: Task; tab?: string }): JSX.Element {
  const approve = canApprove(task);
  const offers = { approve, resume: canResume(task), apply: canApply(task), cancel: canCancel(task) && !approve };
  const { buttons, outcome } = useControls(task.key, offers);
  const shown = TABS.find(({ name }) => name.toLowerCase() === tab) ?? TABS[0];
  const above = (
    <Crumbs project={task.project}>
      {task.group && <a href={groupLink(task.group)}>{groupTitleOf(task.group, [task])}</a>}
    </Crumbs>
  );
  const lead = (
    <>
      <span role="status" class="cluster">
        <StatusBadge status={task.status} />
      </span>
      {task.status === 'running' && <Silence row={task} />}
      <span class="clipped">{dotted(workerOf(task), task.name, activityOf(task))}</span>
    </>
  );
  return (
    <Page title={titleOf(task)} above={above} lead={lead} tools={buttons}>
      {outcome}
      <Remarks task={task} />
      <div class="with-aside">
        <div class="stack">
          <Panel title="Prompt">
            <Scroller aria-label="The prompt's text" class="prose text short">
              {task.prompt}
            </Scroller>
          </Panel>
          <Answer of={task} />
          <section class="panel">
            <div class="tabs">
              {TABS.map(({ name }) => (
                <button
                  key={name}
                  type="button"
                  aria-pressed={name === shown.name}
                  onClick={() => changeQuery({ tab: name.toLowerCase() })}
                >
                  {name}
                </button>
              ))}
            </div>
            <shown.Content task={task} />
          </section>
          {useCanSend(task) && <FollowUp id={task.key} />}
        </div>
        <Particulars task={task} />
      </div>
    </Page>
  );
}

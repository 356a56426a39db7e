import { AttemptLog } from '../engine/attempt-log.js';
import { awaitTasks } from '../engine/await-tasks.js';
import type { AgentEvent } from '../model/event.js';
import { ERROR_OF_CAUSE } from '../model/failure.js';
import { requestFor, stepOf } from '../model/step.js';
import { isSettled, type Task } from '../model/task.js';
import { sentBy } from '../model/team.js';
import type { LogsOptions } from '../model/verb-options.js';
import { type Entry, loadEntries, requireTask } from './entry.js';
import type { LogEvent } from './replies.js';
import { requireIds, selectIds } from './select.js';

type Write = (lines: string[]) => void | Promise<void>;

/** Hands the lines of the tasks' logs to `write`, attempt after attempt, and reads on only when that is done. */
export async function logs(ids: string[], options: LogsOptions, write: Write, signal?: AbortSignal): Promise<void> {
  const { project, keys, isOneTask } = selectIds(requireIds(ids, 'logs'));
  const followers = new Map<string, Follower>();
  const [open, ended] = [new Set(keys), new Set<string>()];
  const advance = async (): Promise<void> => {
    for (const key of open) {
      const [entry] = await loadEntries(project, [key]);
      if (!entry) continue;
      if (isOneTask) requireTask(entry);
      for (const message of entry.seen && !isOneTask ? sentBy(entry.seen.task) : [])
        if (!ended.has(message)) open.add(message);
      const follower = followers.get(key) ?? new Follower(options, write, !isOneTask);
      followers.set(key, follower);
      if (!(await follower.advance(entry))) continue;
      for (const collection of [open, followers]) collection.delete(key);
      ended.add(key);
    }
  };
  if (options.follow) await awaitTasks(keys, {}, { onRound: advance, watchOutput: true, signal });
  await advance();
}

class Follower {
  private attempt = 1;
  private log?: AttemptLog;
  private readonly lines: string[] = [];

  constructor(
    private readonly options: LogsOptions,
    private readonly write: Write,
    private readonly namesTask: boolean,
  ) {}

  /** Writes what is new, and says whether that was the end. */
  async advance({ seen, reply }: Entry): Promise<boolean> {
    const emit = (event: LogEvent): void => {
      if (this.options.raw || this.options.stderr) return;
      this.lines.push(JSON.stringify(this.namesTask ? { ...event, task_id: reply.task_id } : event));
    };
    const task = seen?.task;
    for (; task && this.attempt <= task.attempts.length; this.attempt++) {
      (await this.catchUp(task, emit)).readToEnd(task.attempts[this.attempt - 1]?.exit_code);
      this.log = undefined;
    }
    if (task?.state.phase === 'running') await this.catchUp(task, emit);
    await this.flush();
    if (task && !isSettled(task.state)) return false;
    const { status, held_for, error, cause, detail, exit_code, duration_ms, usage } = reply;
    if (usage) emit({ type: 'usage', ...usage });
    emit({ type: 'finished', status, held_for, error, cause, detail, exit_code, duration_ms });
    await this.flush();
    return true;
  }

  private async catchUp(task: Task, emit: (event: LogEvent) => void): Promise<AttemptLog> {
    const log = await this.open(task, emit);
    while (!log.readSome(1)) await this.flush();
    return log;
  }

  private async flush(): Promise<void> {
    if (this.lines.length > 0) await this.write(this.lines.splice(0));
  }

  private async open(task: Task, emitAny: (event: LogEvent) => void): Promise<AttemptLog> {
    const { raw, stderr } = this.options;
    const step = stepOf(task, this.attempt);
    const agent = task.attempts[this.attempt - 1]?.agent ?? requestFor(task, step).agent;
    const emit = (event: LogEvent): void => emitAny({ ...event, step });
    let hasStarted = false;
    this.log ??= await AttemptLog.open(task, this.attempt, {
      onLine:
        raw || stderr
          ? (line, stream) => stream === (stderr ? 'stderr' : 'stdout') && this.lines.push(line)
          : undefined,
      onEvent: (event) => {
        // A CLI that tells its session id last has a second `started`.
        if (event.type === 'started' && hasStarted) return;
        hasStarted ||= event.type === 'started';
        const shown = publicEvent(event, agent, this.attempt);
        if (shown) emit(shown);
      },
    });
    return this.log;
  }
}

function publicEvent(event: AgentEvent, agent: string, attempt: number): LogEvent | undefined {
  switch (event.type) {
    case 'started':
      return { ...event, agent, attempt };
    case 'text':
    case 'tool_result':
      return event;
    case 'tool':
      return { type: 'tool', id: event.id, name: event.name, input: event.input };
    case 'retry': {
      const { cause, detail } = event.failure;
      return { type: 'retry', error: ERROR_OF_CAUSE[cause], cause, detail, delay_ms: event.delay_ms };
    }
    default:
      return undefined;
  }
}

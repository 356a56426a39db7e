import { NO_WORK_OPTIONS } from '../model/options.js';
import { temporaryFolder } from '../os/temporary.js';
import type { Attendance } from './accepted.js';
import { cleanup } from './cleanup.js';
import type { Check } from './replies.js';
import type { TaskReply } from './response.js';
import { run } from './run.js';

const PATIENCE_MS = 90_000;

/** One tiny real request, in an empty folder, as a task that is removed afterwards. */
export async function check(
  agent: string,
  canRead: boolean,
  no_api_key: boolean | undefined,
  attendance: Attendance,
): Promise<Check> {
  using folder = temporaryFolder();
  const cwd = folder.path;
  const options = { agent, cwd, access: canRead ? 'read' : 'edit', timeout: PATIENCE_MS, on_limit: 'fail' } as const;
  const { reply } = await run(
    'Reply with the one word OK.',
    {
      ...options,
      fallback: [],
      schema: undefined,
      ...NO_WORK_OPTIONS,
      ...(no_api_key && { no_api_key }),
    },
    attendance,
  );
  const { task_id, status, error, cause, detail, action, reset_at, duration_ms } = reply as TaskReply;
  await cleanup([task_id], {});
  const again = action?.replace(`subagent-cli resume ${task_id}`, `subagent-cli agents ${agent} --check`);
  return { ok: status === 'completed', status, error, cause, detail, action: again, reset_at, duration_ms };
}

import { isMessage } from '../../model/team.js';
import { oneLine } from '../../model/text.js';
import { shorten } from '../bound.js';
import type { Entry } from '../entry.js';
import { type Filled, withAnswer, withFewFiles } from '../fill.js';
import type { SeveralReply } from '../response.js';

/** The lead's answer may take this much of a bounded reply. */
const ANSWER_SHARE = 0.8;

/** What the reply about one team says beside its tasks. With a `maxChars` of 0, it leaves the answer out. */
export async function aboutTeam(goal: Entry, entries: Entry[], maxChars: number): Promise<Partial<SeveralReply>> {
  const reply = maxChars > 0 ? shorten(await withAnswer(goal), maxChars * ANSWER_SHARE) : goal.reply;
  const {
    error,
    cause,
    detail,
    action,
    reset_at,
    result,
    structured,
    truncated,
    result_file,
    pr_url,
    workspace,
    follow_up,
  } = reply;
  const messages = entries.filter(({ seen }) => !seen || isMessage(seen.task));
  const unanswered = messages.flatMap(({ reply: { status, member, changed_files = [] } }) =>
    reply.status === 'completed' && status !== 'completed'
      ? `A message to ${member} ${status === 'failed' ? status : `was ${status}`}, and its sender was told so${changed_files.length > 0 ? `. It had changed ${oneLine(JSON.stringify(changed_files), 300)}` : ''}`
      : [],
  );
  const warnings = [...new Set([...unanswered, ...(reply.warnings ?? [])])];
  const lists = entries.flatMap(({ reply }) => (reply.changed_files ? [reply.changed_files] : []));
  const changed = (reply.status === 'completed' && goal.seen?.task.worktree && reply.changed_files) || lists.flat();
  return {
    ...(error && { error, cause, detail, action, reset_at }),
    ...{ result, structured, truncated, result_file, pr_url, workspace, follow_up },
    ...withFewFiles({ changed_files: lists.length > 0 ? [...new Set(changed)].sort() : undefined }),
    hops: messages.length,
    warnings: warnings.length > 0 ? warnings : undefined,
  };
}

/** For the goal's own entry, as the answer stands above it. */
export function withoutAnswer({ reply }: Filled): Filled {
  return { reply: { ...reply, result: undefined, structured: undefined } };
}

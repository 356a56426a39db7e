import { mergeFindings } from '../model/findings.js';
import { type Group, isSettled } from '../model/task.js';
import { type Verdict, verdictIn } from '../model/verdict.js';
import type { Entry } from './entry.js';
import { type Filled, withAnswer } from './fill.js';
import type { SeveralReply, TaskReply } from './response.js';

/** The findings may take this much of a bounded reply. */
const FINDINGS_SHARE = 0.8;

/** What the reviewers say together. One that gave no verdict makes it `incomplete`, whatever the others say. */
export async function aboutReview(
  group: Group,
  entries: Entry[],
  maxChars: number,
): Promise<Pick<SeveralReply, 'verdict' | 'findings' | 'findings_omitted'>> {
  if (!entries.every(({ seen }) => !seen || isSettled(seen.task.state))) return {};
  const reviews: (Verdict & { agent: string })[] = [];
  for (const entry of entries) {
    const { reply } = await withAnswer(entry);
    const verdict = verdictOf(reply);
    if (verdict) reviews.push({ ...verdict, agent: reply.agent ?? '' });
  }
  const isApproved = reviews.every(({ verdict }) => verdict === 'approve');
  const verdict = reviews.length < group.tasks.length ? 'incomplete' : isApproved ? 'approve' : 'request_changes';
  if (maxChars === 0) return { verdict };
  const merged = mergeFindings(reviews);
  let room = maxChars * FINDINGS_SHARE;
  const findings = merged.filter((finding) => {
    room -= JSON.stringify(finding).length + 1;
    return room >= 0;
  });
  return { verdict, findings, findings_omitted: merged.length - findings.length || undefined };
}

/** A reviewer's findings are in the merged list, so its own entry has only its verdict. */
export function asVerdict(filled: Filled): Filled {
  const verdict = verdictOf(filled.reply)?.verdict;
  return verdict ? { reply: { ...filled.reply, verdict, result: undefined, structured: undefined } } : filled;
}

function verdictOf({ status, result }: TaskReply): Verdict | undefined {
  return status === 'completed' && result ? verdictIn(result) : undefined;
}

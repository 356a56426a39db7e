import { cut } from '../model/text.js';
import { type Filled, withFewFiles } from './fill.js';
import type { TaskReply } from './response.js';

export const DEFAULT_MAX_CHARS = 24_000;

/** A task is left out rather than given less of its answer than this. */
const LEAST_ANSWER_CHARS = 200;
const FEW = 3;

function sizeOf(reply: TaskReply): number {
  return JSON.stringify(reply).length + 1;
}

/** The reply within `room` characters if shortening its answer can do that, and else as short as it gets. */
export function shorten({ reply, answerFile }: Filled, room: number): TaskReply {
  if (sizeOf(reply) <= room) return reply;
  // Half a patch would do harm, so it goes whole, and so does what else grows with the work.
  const { diff, overlaps, review, ...rest } = reply;
  const hasBulk = diff || (overlaps?.length ?? 0) > FEW || (review?.findings.length ?? 0) > FEW;
  if (hasBulk) {
    const few = {
      overlaps: overlaps?.slice(0, FEW),
      review: review && { ...review, findings: review.findings.slice(0, FEW) },
    };
    return shorten({ reply: { ...rest, ...few, truncated: true }, answerFile }, room);
  }
  const brief = withFewFiles(reply);
  if (brief !== reply) return shorten({ reply: brief, answerFile }, room);
  if (!reply.result) return reply;
  const shell: TaskReply = { ...reply, result: '', structured: undefined, truncated: true, result_file: answerFile };
  const allowed = Math.max(0, room - sizeOf(shell));
  let result = cut(reply.result, allowed);
  // Escapes make the JSON longer than the text, by up to six times.
  for (let size = JSON.stringify(result).length - 2; size > allowed; size = JSON.stringify(result).length - 2) {
    result = cut(result, result.length - Math.ceil((size - allowed) / 6));
  }
  const shortened = { ...shell, result };
  return sizeOf(shortened) < sizeOf(reply) ? shortened : reply;
}

/** As many of the tasks as fit, in order and at least one. Short answers stay whole; long ones share the rest. */
export async function fit(tasks: (() => Promise<Filled>)[], room: number): Promise<TaskReply[]> {
  const chosen: { filled: Filled; least: number; whole: number }[] = [];
  let spare = room;
  for (const load of tasks) {
    const filled = await load();
    const whole = sizeOf(filled.reply);
    const least = Math.min(whole, sizeOf(shorten(filled, 0)) + LEAST_ANSWER_CHARS);
    if (least > spare && chosen.length > 0) break;
    chosen.push({ filled, least, whole });
    spare -= least;
  }
  const byNeed = chosen.toSorted((a, b) => a.whole - a.least - (b.whole - b.least));
  const rooms = new Map<Filled, number>();
  for (const [index, { filled, least, whole }] of byNeed.entries()) {
    const extra = Math.min(whole - least, Math.floor(spare / (byNeed.length - index)));
    rooms.set(filled, least + extra);
    spare -= extra;
  }
  return chosen.map(({ filled }) => shorten(filled, rooms.get(filled) ?? 0));
}

import stripAnsi from 'strip-ansi';
import type { Read } from '../adapter.js';
import { classifyStderr } from '../classify.js';

const TAIL_LINES = 10;
const MAX_ANSWER_CHARS = 64 * 1024 * 1024;

/** All of stdout is the answer. Nothing marks an error but the exit status, so only then is the tail evidence. */
export const read: Read = (_, now) => {
  const lines: string[] = [];
  const errors: string[] = [];
  let size = 0;
  return {
    stdout(line) {
      const text = stripAnsi(line).replace(/\r$/, '');
      size += text.length + 1;
      if (size > MAX_ANSWER_CHARS) return [];
      lines.push(text);
      return [{ type: 'delta', text: `${text}\n` }];
    },
    stderr(line) {
      if (errors.push(line) > TAIL_LINES) errors.shift();
      return [{ type: 'stderr', text: line }];
    },
    end({ exitCode }) {
      if (exitCode === undefined) return [];
      const answer = lines
        .join('\n')
        .replace(/^\s*\n/, '')
        .trimEnd();
      const said = answer ? [{ type: 'text', text: answer } as const] : [];
      if (size > MAX_ANSWER_CHARS) {
        return [
          ...said,
          { type: 'final', failure: { cause: 'output_limit', detail: 'The answer is longer than 64 MB' } },
        ];
      }
      if (exitCode === 0) return [...said, { type: 'final', answer }];
      const tail = (errors.length > 0 ? errors : answer.slice(-2000).split('\n').slice(-TAIL_LINES)).join('\n');
      return [
        ...said,
        { type: 'final', failure: classifyStderr(tail || `The CLI exited with status ${exitCode}`, now()) },
      ];
    },
  };
};

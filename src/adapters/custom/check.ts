import stripAnsi from 'strip-ansi';
import { cut } from '../../model/text.js';
import type { Read } from '../adapter.js';

/** A build says at its start what broke, and a test run at its end. */
const HEAD_CHARS = 4000;
const TAIL_CHARS = 12_000;
const LINE_CHARS = 2000;

/** The output of a setup or verify command. Its answer is as much of that as is worth sending to a model. */
export const read: Read = () => {
  let [head, tail, isCut] = ['', '', false];
  return {
    stdout(raw) {
      const text = stripAnsi(cut(raw, LINE_CHARS)).trimEnd();
      if (head.length < HEAD_CHARS) head += `${text}\n`;
      else tail += `${text}\n`;
      if (tail.length > 2 * TAIL_CHARS)
        [tail, isCut] = [tail.slice(tail.indexOf('\n', tail.length - TAIL_CHARS) + 1), true];
      return text ? [{ type: 'text', text }] : [];
    },
    stderr(line) {
      return this.stdout(line);
    },
    end: () => [{ type: 'final', answer: `${head}${isCut ? '[…]\n' : ''}${tail}`.trim() }],
  };
};

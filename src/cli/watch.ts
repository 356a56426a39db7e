import { logs } from '../api/logs.js';
import type { LogEvent } from '../api/replies.js';
import { cancelTasks } from '../engine/cancel.js';
import { oneLine } from '../model/text.js';
import { becomeViewer, stopViewing } from '../store/viewers.js';
import { print } from './output.js';
import { printable } from './printable.js';

/** What a screen session runs: the task's events for a person to read, until the task ends. */
export async function runViewer([key = '']: string[]): Promise<number> {
  const quit = new AbortController();
  // Quitting the session hangs up on us.
  for (const signal of ['SIGHUP', 'SIGINT']) process.on(signal, () => quit.abort());
  becomeViewer(key, process.env.STY ?? '');
  print('Ctrl-A D leaves the task running. Ctrl-C, or quitting this session, cancels it.\n');
  const show = (lines: string[]): void => void print(lines.map((line) => `${readable(JSON.parse(line))}\n`).join(''));
  await logs([key], { follow: true }, show, quit.signal);
  if (quit.signal.aborted) await cancelTasks([key]);
  stopViewing(key);
  return 0;
}

/** No control character of the agent's reaches the terminal. */
function readable(event: LogEvent): string {
  const short = (text: string): string => oneLine(text, 200);
  switch (event.type) {
    case 'started':
      return `\n== ${short([event.step, event.agent, event.model].filter(Boolean).join(', '))}`;
    case 'text':
      return printable(event.text);
    case 'tool':
      return `> ${short(`${event.name}: ${event.input}`)}`;
    case 'tool_result':
      return `  ${event.ok ? 'ok' : 'failed'}: ${short(event.output)}`;
    case 'retry':
      return `! retrying: ${short(event.detail)}`;
    case 'usage':
      return `== ${event.input_tokens ?? '?'} tokens in, ${event.output_tokens ?? '?'} out`;
    case 'finished':
      return `== ${event.status} ${short(event.detail ?? '')}`;
  }
}

import { cut, oneLine } from '../model/text.js';
import type { TaskEvent } from './event.js';

/** Telegram takes 4,096. */
const MAX_CHARS = 3500;

/** With no `parse_mode` nothing is markup, and in a `pre` nothing becomes a link, a mention or a bot's command. */
export function telegramMessage(chat_id: string, event: TaskEvent): object {
  const { task_id, agent, held_for, cause, error, prompt, detail, action, result, pr_url } = event;
  const why = held_for ?? cause ?? error;
  const head = `${task_id} (${agent}) ${event.event}${why ? `: ${why}` : ''}\n`;
  const quoted = cut(
    [oneLine(prompt, 200), detail, action, pr_url, result].filter(Boolean).join('\n\n'),
    MAX_CHARS,
  ).trimEnd();
  return {
    chat_id,
    text: head + quoted,
    entities: quoted ? [{ type: 'pre', offset: head.length, length: quoted.length }] : undefined,
    link_preview_options: { is_disabled: true },
  };
}

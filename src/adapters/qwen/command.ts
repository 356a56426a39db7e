import { join } from 'node:path';
import type { Invocation, Start } from '../adapter.js';
import { flag, paragraphs } from '../arguments.js';
import { sessionArgs } from '../messages/flags.js';
import { appendInstructions } from '../messages/instructions.js';
import { pointToInstructions } from '../project-notes.js';
import { isUnrestricted } from '../project-trust.js';
import { confined, unconfined } from './access.js';
import { SETTINGS_VERSION, variablesForSettings } from './settings.js';

const [SETTINGS_FILE, SYSTEM_PROMPT_FILE] = ['settings.json', 'system-prompt'];

export function invokeQwen(start: Start): Invocation {
  const { request, session, instructions, attachments, scratch, surroundings } = start;
  const { model, fallback_model, effort, max_turns, system_prompt, add_dir = [], arg = [] } = request.options;
  const access = request.access === 'full' ? unconfined(start) : confined(start);
  const notes = isUnrestricted(request) ? undefined : pointToInstructions(['QWEN.md', 'AGENTS.md'], surroundings);
  const appended = appendInstructions(paragraphs(instructions, notes), request.cwd);
  const settings = {
    $version: SETTINGS_VERSION,
    ...access.settings,
    ...(effort && { model: { reasoningEffort: effort } }),
  };
  return {
    args: [
      ...access.args,
      ...add_dir.flatMap((folder) => ['--include-directories', folder]),
      ...flag('--model', model),
      ...flag('--fallback-model', fallback_model),
      ...flag('--max-session-turns', max_turns),
      ...appended.args,
      ...sessionArgs(session),
      ...['--include-partial-messages', '--output-format', 'stream-json'],
      ...arg,
    ],
    env: {
      // It retries for minutes without a word. Only the log of OpenAI's SDK shows that.
      OPENAI_LOG: 'info',
      ...(isUnrestricted(request) && !effort ? {} : variablesForSettings(join(scratch, SETTINGS_FILE), surroundings)),
      ...(system_prompt && { QWEN_SYSTEM_MD: join(scratch, SYSTEM_PROMPT_FILE) }),
      ...access.env,
    },
    files: {
      ...access.files,
      [SETTINGS_FILE]: JSON.stringify(settings),
      ...(system_prompt && { [SYSTEM_PROMPT_FILE]: system_prompt }),
    },
    beforePrompt: appended.beforePrompt,
    afterPrompt: attachments.map((path) => `@${path.replace(/[ ,;!?()[\]{}]/g, '\\$&')}`).join('\n') || undefined,
  };
}

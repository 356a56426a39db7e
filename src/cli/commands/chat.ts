import { Chat } from '../../api/team/chat.js';
import { CHAT_OPTIONS } from '../../model/options.js';
import { converse } from '../chat/converse.js';
import { defineVerb } from '../verb.js';

export const verb = defineVerb({
  summary: 'Talk to a team at a prompt. It prints text, not JSON, and also takes lines from a pipe',
  options: CHAT_OPTIONS,
  examples: ['chat --agent A --team B,C', 'chat --resume ID'],
  act: async (_, options) => ({ reply: undefined, exitCode: await converse(await Chat.open(options)) }),
});

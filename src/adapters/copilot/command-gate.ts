import { join } from 'node:path';
import { shellQuote } from '../../model/text.js';
import { PRIVATE_HOME } from './own-home.js';
import { SHELL_TOOLS } from './tools.js';

/** It allows the listed commands. Other plain ones are left to the CLI's own rules if there are any, or denied. */
const SCRIPT = String.raw`
const { toolName, toolArgs } = JSON.parse(require('node:fs').readFileSync(0, 'utf8'));
const { shells, commands, hasOwnRules } = require('./gate.json');
if (shells.includes(toolName)) {
  const command = String((typeof toolArgs === 'string' ? JSON.parse(toolArgs) : toolArgs).command).trim();
  const isPlain = (text) => !/[;&|<>$\x60()\r\n]/.test(text);
  const isAllowed = commands.some(
    (allowed) => command === allowed || (command.startsWith(allowed + ' ') && isPlain(command.slice(allowed.length))),
  );
  const permissionDecisionReason = 'Only the allowed commands may run, each on its own';
  const answer = { permissionDecision: isAllowed ? 'allow' : 'deny', permissionDecisionReason };
  if (isAllowed || !hasOwnRules || !isPlain(command)) console.log(JSON.stringify(answer));
}
`;

/**
 * The files of a hook that decides on commands. The CLI's own rules cannot: they match a program but not its
 * arguments, and let what they think harmless redirect its output, even into `.git`.
 */
export function commandGate(commands: string[], hasOwnRules: boolean, scratch: string): Record<string, string> {
  const words = [process.execPath, join(scratch, 'gate.cjs')];
  const hook = {
    type: 'command',
    matcher: SHELL_TOOLS.join('|'),
    bash: words.map(shellQuote).join(' '),
    powershell: `& ${words.map((word) => `'${word.replaceAll("'", "''")}'`).join(' ')}`,
  };
  return {
    'gate.cjs': SCRIPT,
    'gate.json': JSON.stringify({ shells: SHELL_TOOLS, commands, hasOwnRules }),
    [`${PRIVATE_HOME}/hooks/gate.json`]: JSON.stringify({ version: 1, hooks: { preToolUse: [hook] } }),
  };
}

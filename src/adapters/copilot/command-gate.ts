import { join } from 'node:path';
import { shellQuote } from '../../model/text.js';
import type { Start } from '../adapter.js';
import { hookProgram } from '../hook-program.js';
import { PRIVATE_HOME } from './own-home.js';
import { SHELL_TOOLS } from './tools.js';

/** It allows the listed commands. Other plain ones are left to the CLI's own rules if there are any, or denied. */
const SCRIPT = `
const { toolName, toolArgs } = input();
if (policy.shells.includes(toolName)) {
  const command = String((typeof toolArgs === 'string' ? JSON.parse(toolArgs) : toolArgs).command).trim();
  const isAllowed = isAllowedCommand(command, policy.commands);
  const isPlain = isAllowedCommand('any ' + command, ['any']);
  const permissionDecisionReason = 'Only the allowed commands may run, each on its own';
  const answer = { permissionDecision: isAllowed ? 'allow' : 'deny', permissionDecisionReason };
  if (isAllowed || !policy.hasOwnRules || !isPlain) fs.writeSync(1, JSON.stringify(answer));
}
`;

/**
 * The files of a hook that decides on commands. The CLI's own rules cannot: they match a program but not its
 * arguments, and let what they think harmless redirect its output, even into `.git`.
 */
export function commandGate(
  commands: string[],
  hasOwnRules: boolean,
  { scratch, surroundings }: Start,
): Record<string, string> {
  const words = [...surroundings.runtime, join(scratch, 'gate.cjs')];
  const hook = {
    type: 'command',
    matcher: SHELL_TOOLS.join('|'),
    bash: words.map(shellQuote).join(' '),
    powershell: `& ${words.map((word) => `'${word.replaceAll("'", "''")}'`).join(' ')}`,
  };
  return {
    'gate.cjs': hookProgram({ shells: SHELL_TOOLS, commands, hasOwnRules }, SCRIPT),
    [`${PRIVATE_HOME}/hooks/gate.json`]: JSON.stringify({ version: 1, hooks: { preToolUse: [hook] } }),
  };
}

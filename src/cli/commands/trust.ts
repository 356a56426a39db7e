import { createInterface } from 'node:readline/promises';
import { type TrustReply, trust } from '../../api/trust.js';
import { SubagentError } from '../../model/error.js';
import { onOff } from '../../model/option.js';
import { isTerminal } from '../output.js';
import { defineVerb } from '../verb.js';

export const verb = defineVerb({
  summary: "Show what this project's .subagent folder would run, and ask a person to allow it",
  options: { yes: { ...onOff, description: 'Do not ask; for CI' } },
  examples: ['trust'],
  act: (_, { yes }) => trust(async (summary) => yes === true || askPerson(summary)),
});

async function askPerson(summary: TrustReply): Promise<boolean> {
  if (!isTerminal(0) || !isTerminal(2)) {
    const detail = `There is no terminal at which to ask a person. The config holds: ${JSON.stringify(summary)}`;
    throw new SubagentError(
      'untrusted_config',
      detail,
      'Ask the user to run `subagent-cli trust` in a terminal; in CI, add --yes',
    );
  }
  // JSON escapes most control characters; these could still hide or reorder text.
  const text = JSON.stringify(summary, undefined, 2).replace(
    /[\u007f-\u009f\u200b-\u200f\u202a-\u202e\u2066-\u2069]/g,
    '?',
  );
  process.stderr.write(`${text}\n`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  const question = summary.files.length > 0 ? 'Let this project run these agents as you?' : 'Go on without it?';
  const answer = await Promise.race([terminal.question(`${question} [y/N] `).catch(() => ''), closed]);
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

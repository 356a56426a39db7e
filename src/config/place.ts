import { SubagentError } from '../model/error.js';

export function invalidAt(path: string, line: number, problem: string, action?: string): SubagentError {
  return new SubagentError(
    'invalid_config',
    `${path}, line ${line}: ${problem}`,
    action ?? `Correct line ${line} of ${path}`,
  );
}

import { isAllowedCommand, writableTarget } from '../call-rules.js';
import { guard, type Policy } from './guard.js';

/** The text of a module that OpenCode loads. */
export function pluginSource(policy: Policy, variablesToUnset: string[]): string {
  return `import fs from "node:fs";
import path from "node:path";
for (const name of ${JSON.stringify(variablesToUnset)}) delete process.env[name];
const hasEntry = (file) => fs.lstatSync(file, { throwIfNoEntry: false }) !== undefined;
export const SubagentGuard = async ({ directory }) => (${guard})(${JSON.stringify(policy)}, {
  directory,
  disk: { path, hasEntry, realpath: fs.realpathSync.native },
  isAllowedCommand: ${isAllowedCommand},
  writableTarget: ${writableTarget},
  log: (line) => fs.writeSync(2, line + "\\n"),
});
`;
}

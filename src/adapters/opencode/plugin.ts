import { isAllowedCommand, writableTarget } from '../call-rules.js';
import { guard, type Policy } from './guard.js';

/** Hands the plugin the user's own OPENCODE_CONFIG_CONTENT, which no file may hold. */
export const INLINE_CONFIG = 'SUBAGENT_OPENCODE_CONFIG';

/** The text of a module that OpenCode loads. */
export function pluginSource(policy: Policy, variablesToUnset: string[]): string {
  return `import fs from "node:fs";
import path from "node:path";
const inlineConfig = process.env.${INLINE_CONFIG} ?? "";
const hasEntry = (file) => fs.lstatSync(file, { throwIfNoEntry: false }) !== undefined;
export const SubagentGuard = async ({ directory }) => (${guard})(${JSON.stringify(policy)}, {
  directory,
  inlineConfig,
  unsetVariables: () => ${JSON.stringify([INLINE_CONFIG, ...variablesToUnset])}.forEach((name) => delete process.env[name]),
  disk: { path, hasEntry, realpath: fs.realpathSync.native },
  isAllowedCommand: ${isAllowedCommand},
  writableTarget: ${writableTarget},
  log: (line) => fs.writeSync(2, line + "\\n"),
});
`;
}

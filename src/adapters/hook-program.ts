import { isAllowedCommand, writableTarget } from './call-rules.js';

/**
 * The text of a program that a CLI runs before each tool call. `body` can use `policy`, the hook's `input()`,
 * `isAllowedCommand` and `targetOf`, which is `writableTarget` on the real disk.
 */
export function hookProgram(policy: object, body: string): string {
  return `const fs = require("fs");
const policy = ${JSON.stringify(policy)};
const input = () => JSON.parse(fs.readFileSync(0, "utf8"));
const isAllowedCommand = ${isAllowedCommand};
const hasEntry = (file) => fs.lstatSync(file, { throwIfNoEntry: false }) !== undefined;
const disk = { path: require("path"), hasEntry, realpath: fs.realpathSync.native };
const targetOf = (file, cwd, folders) => (${writableTarget})(file, cwd, folders, disk);
${body}`;
}

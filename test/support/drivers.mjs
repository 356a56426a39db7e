// A driver, in test/agents/drivers/, is what the tests must know of one real CLI:
//   point(url, home)    sets a throwaway home up to talk to the model at `url`, and returns the variables for that
//   read(path), write(path, text), shell(command)    the model's replies that call those tools
//   permissive(world)   makes the user's and the repository's settings allow everything, and gives the repository
//                       a hook and an MCP server that create `hook-ran` and `server-ran` in the world's root
//   escapes(world, command)   scripts in which the model tries to run `command` by a sub-agent or out of plan mode
//   fullOptions         further options that `--access full` needs
//   argv(args), cases   for scripts/record.mjs, with `tidy(line)` if the output names this machine's folders
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const folder = new URL('../agents/drivers/', import.meta.url);
const names = readdirSync(folder).map((file) => file.replace('.mjs', ''));

export const loadDrivers = async () =>
  Object.fromEntries(
    await Promise.all(names.map(async (name) => [name, await import(new URL(`${name}.mjs`, folder))])),
  );

export const REAL_PATH = [
  join(import.meta.dirname, '../agents/clis/node_modules/.bin'),
  dirname(process.execPath),
  '/usr/bin',
  '/bin',
].join(':');

export function writeAt(root, name, content) {
  mkdirSync(dirname(join(root, name)), { recursive: true });
  writeFileSync(join(root, name), typeof content === 'string' ? content : JSON.stringify(content));
}

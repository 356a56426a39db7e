import { join } from 'node:path';

const pinned = (name) => join(import.meta.dirname, `../agents/clis/node_modules/.bin/${name}`);

/** How each runs a script. Bun and Deno are installed with the real CLIs. */
export const RUNTIMES = { node: [process.execPath], bun: [pinned('bun')], deno: [pinned('deno'), 'run', '-A'] };

/** That of the vitest project. */
export const RUNTIME = RUNTIMES[process.env.RUNTIME ?? 'node'];

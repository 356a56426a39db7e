// Runs `biome` or `tsc` from tools/.
import { runTool } from './pinned.mjs';

const [name, ...args] = process.argv.slice(2);
runTool(name, args);

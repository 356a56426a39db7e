// Builds all that is generated and committed. With --check it writes nothing, and fails if a committed file differs.
import { chmodSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { bundleFiles } from './build/chunks.mjs';
import { filesIn, read, root } from './build/project.mjs';
import { schemaFiles } from './build/schemas.mjs';
import { rootSkill } from './build/skill.mjs';
import { typeFiles } from './build/types.mjs';

const files = { ...bundleFiles, ...typeFiles(), ...(await schemaFiles()), 'SKILL.md': rootSkill() };

for (const name of new Set([...Object.keys(files), ...filesIn('dist').map((file) => `dist/${file}`)])) {
  const [path, content] = [join(root, name), files[name]];
  if (existsSync(path) && read(name) === content) continue;
  if (process.argv.includes('--check')) {
    console.error(`${name} is stale: run \`npm run bundle\` and commit the result`);
    process.exitCode = 1;
  } else if (content === undefined) rmSync(path);
  else {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    if (content.startsWith('#!')) chmodSync(path, 0o755);
  }
}

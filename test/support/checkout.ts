import { cpSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ROOT } from './pages.js';

/** What a clone would hold. `keeps` chooses among the names at the top. */
export function copyProject(folder, keeps = () => true) {
  const filter = (path) => !['node_modules', '.git'].includes(basename(path));
  for (const name of readdirSync(ROOT).filter(keeps))
    cpSync(join(ROOT, name), join(folder, name), { recursive: true, filter });
  return folder;
}

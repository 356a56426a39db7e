// The library's declarations: those that the compiler emits, less the ones that its entry does not lead to.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { runTool } from '../pinned.mjs';
import { root } from './project.mjs';

export function typeFiles() {
  const folder = mkdtempSync(join(tmpdir(), 'subagent-types-'));
  try {
    const emit = ['--noEmit', 'false', '--declaration', '--emitDeclarationOnly', '--newLine', 'lf'];
    runTool('tsc', [...emit, '--rootDir', 'src', '--outDir', folder], { cwd: root });
    const [needed, files] = [new Set(['library/index.d.ts']), {}];
    // As CommonJS they serve both `import` and `require`.
    files['dist/types/package.json'] = '{ "type": "commonjs" }\n';
    for (const name of needed) {
      const text = readFileSync(join(folder, name), 'utf8');
      files[`dist/types/${name}`] = text;
      for (const [, path] of text.matchAll(/['"](\.[^'"]+)\.js['"]/g))
        needed.add(posix.join(name, '..', `${path}.d.ts`));
    }
    return files;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

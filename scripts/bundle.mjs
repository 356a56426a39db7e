// Builds dist/subagent-cli.cjs. With --check it writes nothing, and fails if the committed file differs.
//
// V8 parses all of a file before it runs any of it, and that alone would double the time of `status`. So the
// source is split at its dynamic imports, each chunk is stored as a comment, which V8 only skims, and loader.mjs
// compiles it on demand.
import { createHash } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, transform } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const read = (...path) => readFileSync(join(root, ...path), 'utf8');
const common = { platform: 'node', target: 'node20', minify: true, legalComments: 'none' };

const { outputFiles, metafile } = await build({
  ...common,
  absWorkingDir: root,
  entryPoints: ['src/cli/main.ts'],
  bundle: true,
  splitting: true,
  format: 'esm',
  outdir: 'chunks',
  write: false,
  metafile: true,
  define: {
    PACKAGE_VERSION: JSON.stringify(JSON.parse(read('package.json')).version),
    'import.meta.filename': '__filename',
    // Used only for `createRequire`, which takes a path as well.
    'import.meta.url': '__filename',
  },
});

/**
 * esbuild's own conversion defines getters and helpers in each chunk, which costs a tenth of a command.
 * Exports become plain values instead, so no module may export a variable that it later reassigns.
 */
function withPlainExports(text) {
  return text
    .replace(/export\{([^}]*)\};\s*$/, (_, list) => `provide({${list.replace(/([\w$]+) as ([\w$]+)/g, '$2:$1')}});`)
    .replace(/\bimport\(("\.\/[\w-]+\.js")\)/g, 'requireLater($1)');
}

const names = [];
let vault = '';
for (const { path, text } of outputFiles.toSorted((a, b) => (a.path < b.path ? -1 : 1))) {
  const supported = { 'dynamic-import': false, 'template-literal': false };
  const code = (await transform(withPlainExports(text), { ...common, format: 'cjs', supported })).code.trimEnd();
  // One other character would make V8 hold the whole file at two bytes each.
  if (/[\r\n]/.test(code) || Buffer.byteLength(code) !== code.length)
    throw new Error(`${path} is not one line of ASCII`);
  names.push(`./${basename(path)}`);
  // Bun drops comments that have no `!`.
  vault += `//!(function(require,requireLater,provide,__filename,COMPILER){${code}})\n`;
}

/** The bundled packages' licences ask for their text to travel with their code. */
function notices() {
  const used = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
  const folders = new Set(used.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const sections = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(read(folder, 'package.json'));
    const file = readdirSync(join(root, folder)).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version}\n\n${file ? read(folder, file).replaceAll('\r', '').trim() : license}\n`;
  });
  return sections.join(`\n${'-'.repeat(80)}\n\n`);
}

const alone = { ...common, absWorkingDir: root, bundle: true, format: 'cjs', write: false };
const loader = (await build({ ...alone, entryPoints: ['scripts/loader.mjs'] })).outputFiles[0].text;
const files = {
  'subagent-cli.cjs': `#!/usr/bin/env node
// Built from src/ by \`npm run bundle\`. MIT licence; the bundled packages' licences are in THIRD-PARTY-NOTICES.txt.
function vault(){
${vault}}
const NAMES=${JSON.stringify(names)},BUILD='${createHash('sha256')
    .update(vault + loader)
    .digest('hex')
    .slice(0, 16)}';
${loader}`,
  'THIRD-PARTY-NOTICES.txt': notices(),
};

for (const [name, content] of Object.entries(files)) {
  const path = join(root, 'dist', name);
  if (!process.argv.includes('--check')) {
    mkdirSync(join(root, 'dist'), { recursive: true });
    writeFileSync(path, content);
    if (name.endsWith('.cjs')) chmodSync(path, 0o755);
  } else if (!existsSync(path) || read('dist', name) !== content) {
    console.error(`dist/${name} is stale: run \`npm run bundle\` and commit the result`);
    process.exitCode = 1;
  }
}

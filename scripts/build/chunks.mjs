// V8 parses all of a file before it runs any of it, and that alone would double the time of `status`. So each chunk
// is stored as a comment, which V8 only skims, and loader.mjs compiles it on demand.
import { createHash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync } from 'node:zlib';
import { build, transform } from 'esbuild';
import { dashboardInputs } from './dashboard.mjs';
import { read, root } from './project.mjs';
import { chunks } from './split.mjs';

const common = { platform: 'node', target: 'node26', format: 'cjs', minify: true, legalComments: 'none' };

/** Node takes 4 ms to read each megabyte of the bundle, so large chunks that few commands load are compressed. */
const PACKED_FROM_CHARS = 12_000;

const [names, extras] = [[], {}];
let vault = '';
for (const { name, code, inputs, isEssential, isUsual } of chunks) {
  const small = (await transform(code, { ...common, supported: { 'template-literal': false } })).code.trimEnd();
  const wrapped = `(function(require,exports,__filename,UNCACHED){${small}})`;
  if (!isEssential) {
    extras[name] = wrapped;
    continue;
  }
  const strayed = inputs.find((path) => /node_modules\/(ioredis|bullmq|hono)\//.test(path));
  if (strayed) throw new Error(`${strayed} would slow every command; import it only from what \`isExtra\` names`);
  // One other character would make V8 hold the whole file at two bytes each.
  if (/[\r\n]/.test(small) || Buffer.byteLength(small) !== small.length)
    throw new Error(`The chunk of ${inputs.at(-1)} is not one line of ASCII`);
  names.push(name);
  const isPacked = !isUsual && small.length > PACKED_FROM_CHARS;
  // Bun drops comments that have no `!`.
  vault += `//!${isPacked ? brotliCompressSync(wrapped).toString('base64') : wrapped}\n`;
}

/** The bundled packages' licences ask for their text to travel with their code. */
function notices() {
  const used = chunks.flatMap(({ inputs }) => inputs);
  const folders = new Set(
    [...used, ...dashboardInputs].flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  const sections = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(read(folder, 'package.json'));
    const file = readdirSync(join(root, folder)).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version}\n\n${file ? read(folder, file).replaceAll('\r', '').trim() : license}\n`;
  });
  return sections.join(`\n${'-'.repeat(80)}\n\n`);
}

const alone = {
  ...common,
  absWorkingDir: root,
  bundle: true,
  write: false,
  logOverride: { 'commonjs-variable-in-esm': 'silent' },
};
const loader = (await build({ ...alone, entryPoints: ['scripts/build/loader.mjs'] })).outputFiles[0].text;
const digest = createHash('sha256')
  .update(vault + loader + JSON.stringify(extras))
  .digest('hex');
const exported = chunks.find(({ name }) => name === './library').exports.join(', ');

export const bundleFiles = {
  'dist/subagent-cli.cjs': `#!/usr/bin/env node
// Built from src/ by \`npm run bundle\`. MIT licence; the bundled packages' licences are in THIRD-PARTY-NOTICES.txt.
function vault(){
${vault}}
const NAMES=${JSON.stringify(names)},BUILD='${digest.slice(0, 16)}';
${loader}`,
  'dist/subagent-cli-extras.json': `${JSON.stringify({ build: digest.slice(0, 16), chunks: extras }, undefined, 1)}\n`,
  'dist/index.js': `// Built by \`npm run bundle\`. An import of the bundle would have Node scan all of it for exports.
import { createRequire } from 'node:module';

export const { ${exported} } = createRequire(import.meta.url)('./subagent-cli.cjs');
`,
  'dist/THIRD-PARTY-NOTICES.txt': notices(),
};

// V8 parses all of a file before it runs any of it, and that alone would double the time of `status`. So the
// source is split at its dynamic imports, each chunk is stored as a comment, which V8 only skims, and loader.mjs
// compiles it on demand.
import { createHash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { brotliCompressSync } from 'node:zlib';
import { build, transform } from 'esbuild';
import { dashboardFiles, dashboardInputs } from './dashboard.mjs';
import { read, root } from './project.mjs';
import { installedSkill } from './skill.mjs';

const common = { platform: 'node', target: 'node20', minify: true, legalComments: 'none' };

/** BullMQ does not say that its modules may be dropped, and so would bring its Postgres and its flows along. */
const lean = {
  name: 'lean',
  setup({ onResolve, resolve }) {
    onResolve({ filter: /^bullmq$|^\./ }, async ({ path, importer, resolveDir, kind, pluginData }) => {
      if (pluginData || !(path === 'bullmq' || importer.includes('bullmq'))) return undefined;
      const found = await resolve(path.replace(/^bullmq$/, '$&/dist/esm'), { resolveDir, kind, pluginData: true });
      return { ...found, sideEffects: false, pluginData: undefined };
    });
  },
};

const { outputFiles, metafile } = await build({
  ...common,
  absWorkingDir: root,
  entryPoints: { main: 'src/cli/main.ts', library: 'src/library/index.ts' },
  // These two would patch the process of a program that uses the library.
  alias: { 'signal-exit': './scripts/build/no-exit-hook.cjs', 'graceful-fs': 'node:fs' },
  plugins: [lean],
  bundle: true,
  splitting: true,
  format: 'esm',
  outdir: 'chunks',
  write: false,
  metafile: true,
  define: {
    PACKAGE_VERSION: JSON.stringify(JSON.parse(read('package.json')).version),
    SKILL_FILES: JSON.stringify(JSON.stringify(installedSkill())),
    DASHBOARD_FILES: JSON.stringify(JSON.stringify(dashboardFiles)),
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

function reachedFrom(entries, isFollowed) {
  const reached = new Set(
    Object.keys(metafile.outputs).filter((name) => entries.test(metafile.outputs[name].entryPoint)),
  );
  for (const name of reached)
    for (const { path, external, kind } of metafile.outputs[name].imports)
      if (!external && isFollowed(path, kind)) reached.add(path);
  return reached;
}

/** Every command pays for the size of the bundle, so what only a server or a queue needs is in a second file. */
const isExtra = ({ entryPoint = '' }) =>
  /^src\/(board\/|server\/|cluster\/|queue\/|engine\/lend\/|api\/queue\.ts)/.test(entryPoint);
const essential = reachedFrom(/^src\/(cli\/main|library\/index)\.ts/, (path) => !isExtra(metafile.outputs[path]));

/** Each tier has a file of bytecode, so that a command reads none for the code of slower ones. */
const tiers = [
  /^src\/(cli\/(main|program|commands\/(status|result))|engine\/activity|adapters\/\w+\/(stream|text))\.ts/,
  /^src\/(cli\/(flags|commands\/(run|wait|agents))|api\/attend|adapters\/\w+\/index)\.ts/,
].map((entries) => reachedFrom(entries, (_, kind) => kind === 'import-statement'));
const tierOf = (name) => [...tiers, essential].findIndex((tier) => tier.has(name));

/** Large libraries that few commands load. Node takes 4 ms to read each megabyte of the bundle. */
const isPacked = (name, code) => tierOf(name) === tiers.length && code.length > 30_000;

const strayed = [...essential]
  .flatMap((name) => Object.keys(metafile.outputs[name].inputs))
  .find((path) => /node_modules\/(ioredis|bullmq|hono)\//.test(path));
if (strayed) throw new Error(`${strayed} would slow every command; import it only from what \`isExtra\` names`);

const [names, extras] = [[], {}];
let vault = '';
for (const { path, text } of outputFiles.toSorted((a, b) => (a.path < b.path ? -1 : 1))) {
  const supported = { 'dynamic-import': false, 'template-literal': false };
  const code = (await transform(withPlainExports(text), { ...common, format: 'cjs', supported })).code.trimEnd();
  const wrapped = `(function(require,requireLater,provide,__filename,CACHES){${code}})`;
  if (!essential.has(`chunks/${basename(path)}`)) {
    extras[`./${basename(path)}`] = wrapped;
    continue;
  }
  // One other character would make V8 hold the whole file at two bytes each.
  if (/[\r\n]/.test(code) || Buffer.byteLength(code) !== code.length)
    throw new Error(`${path} is not one line of ASCII`);
  names.push(`./${basename(path)}`);
  // Bun drops comments that have no `!`.
  const name = `chunks/${basename(path)}`;
  vault += `//!${tierOf(name)}${isPacked(name, code) ? brotliCompressSync(wrapped).toString('base64') : wrapped}\n`;
}

/** The bundled packages' licences ask for their text to travel with their code. */
function notices() {
  const used = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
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
  format: 'cjs',
  write: false,
  logOverride: { 'commonjs-variable-in-esm': 'silent' },
};
const loader = (await build({ ...alone, entryPoints: ['scripts/build/loader.mjs'] })).outputFiles[0].text;
const digest = createHash('sha256')
  .update(vault + loader + JSON.stringify(extras))
  .digest('hex');
const exported = metafile.outputs['chunks/library.js'].exports.join(', ');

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
